#include <endian.h>
#include <infiniband/umad.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <vector>

#include "loopback/outcome.h"
#include "loopback/smp_channel.h"

namespace osmlash::loopback {
namespace {

PortError no_umad() {
  return {Outcome::NoUmad,
          "has no umad device; load the ib_umad kernel module (modprobe ib_umad) and, in a "
          "container, pass /dev/infiniband in"};
}

PortError open_failure(int result) {
  // libibumad turns every failure of open(2) into EIO, and leaves the cause in errno.
  const int cause = result == -EIO && errno != 0 ? errno : -result;
  if (cause == EACCES || cause == EPERM) {
    return {Outcome::NoPermission,
            "permission denied on its device in /dev/infiniband; run this as root"};
  }
  if (cause == EOPNOTSUPP || cause == EINVAL || cause == ENOENT) return no_umad();
  return {Outcome::Unavailable,
          "cannot open its umad device: " + std::generic_category().message(cause)};
}

class UmadChannel : public SmpChannel {
 public:
  UmadChannel(const LocalPort& port, std::uint64_t m_key) : SmpChannel(m_key) {
    if (umad_init() < 0) throw no_umad();
    errno = 0;
    device_ = umad_open_port(port.adapter.c_str(), raw(port.number));
    if (device_ < 0) throw open_failure(device_);
    agent_ = umad_register(device_, UMAD_CLASS_SUBN_DIRECTED_ROUTE, 1, 0, nullptr);
    if (agent_ < 0) {
      umad_close_port(device_);
      throw PortError(Outcome::Unavailable,
                      "takes no subnet management packets from this host, as is usual for a "
                      "virtual function");
    }
  }

  ~UmadChannel() override {
    umad_unregister(device_, agent_);
    umad_close_port(device_);
  }

 private:
  std::optional<umad_smp> exchange(umad_smp request) override {
    request.tid = htobe64(++transaction_);
    std::vector<std::byte> buffer(umad_size() + sizeof request);
    void* const umad = buffer.data();
    std::memcpy(umad_get_mad(umad), &request, sizeof request);
    umad_set_addr(umad, 0xffff, 0, 0, 0);
    // The driver answers for a local port within this call, and may fail it rather than be silent.
    if (umad_send(device_, agent_, umad, sizeof request, limits::local_smp_timeout.count(),
                  limits::local_smp_attempts - 1) < 0) {
      return std::nullopt;
    }
    // Late answers to earlier requests may come first.
    for (std::uint32_t awaited = 0; awaited < transaction_; ++awaited) {
      umad_smp answer{};
      int length = sizeof answer;
      if (umad_recv(device_, umad, &length, longest_wait.count()) < 0) break;
      std::memcpy(&answer, umad_get_mad(umad), sizeof answer);
      if (!same_transaction(answer, request)) continue;
      if (umad_status(umad) != 0) break;
      return answer;
    }
    return std::nullopt;
  }

  int device_ = -1;
  int agent_ = -1;
  std::uint32_t transaction_ = 0;
};

}  // namespace

std::unique_ptr<SmpChannel> open_umad_channel(const LocalPort& port, std::uint64_t m_key) {
  return std::make_unique<UmadChannel>(port, m_key);
}

}  // namespace osmlash::loopback
