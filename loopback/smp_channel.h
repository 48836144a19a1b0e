// Directed-route management packets to a local port, or to the node at the end of its cable.
#pragma once

#include <infiniband/umad_sm.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/limits.h"
#include "loopback/attributes.h"

namespace osmlash::loopback {

class SmpChannel {
 public:
  explicit SmpChannel(std::uint64_t m_key) : m_key_(m_key) {}
  virtual ~SmpChannel() = default;
  SmpChannel(const SmpChannel&) = delete;
  SmpChannel& operator=(const SmpChannel&) = delete;

  // Each throws PortError if there is no answer, or if the answer is an error. With `out`, the
  // packet leaves by that port and the neighbour answers.
  Attribute get(std::uint16_t attribute, std::uint32_t modifier,
                std::optional<PortNumber> out = {});
  PortInfo get_port_info(PortNumber port);
  void set_port_info(PortNumber port, const Attribute& bytes);

  std::uint64_t m_key() const { return m_key_; }

 protected:
  // The kernel repeats a packet and then reports the timeout. This covers a report that never
  // comes.
  static constexpr std::chrono::milliseconds longest_wait =
      limits::local_smp_timeout * (limits::local_smp_attempts + 1);

  // Numbers the request, sends it, and returns its answer if one comes.
  virtual std::optional<umad_smp> exchange(umad_smp request) = 0;

  // The kernel writes into the upper half of a transaction ID.
  static bool same_transaction(const umad_smp& a, const umad_smp& b);

 private:
  umad_smp request(std::uint8_t method, std::uint16_t attribute, std::uint32_t modifier) const;
  Attribute ask(const umad_smp& question);

  std::uint64_t m_key_;
};

// Opens a channel on a port, or throws PortError.
using Connect = std::function<std::unique_ptr<SmpChannel>(const LocalPort&)>;

// A channel on the port's own umad device, since an adapter takes a Set for a port only from there.
std::unique_ptr<SmpChannel> open_umad_channel(const LocalPort& port, std::uint64_t m_key);

}  // namespace osmlash::loopback
