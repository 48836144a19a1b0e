#include "loopback/local_port.h"

#include <endian.h>
#include <fmt/core.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <system_error>

#include "base/limits.h"
#include "base/text.h"

namespace osmlash::loopback {
namespace {

constexpr unsigned switch_node_type = 2;

std::string text_of(const char (&field)[UMAD_CA_NAME_LEN]) {
  return {field, strnlen(field, sizeof field)};
}

std::vector<std::string> adapter_names() {
  const auto fields = std::make_unique<char[][UMAD_CA_NAME_LEN]>(limits::max_local_adapters);
  const int count = umad_get_cas_names(fields.get(), limits::max_local_adapters);
  std::vector<std::string> names(static_cast<std::size_t>(std::max(count, 0)));
  std::transform(fields.get(), fields.get() + names.size(), names.begin(), text_of);
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

LocalPort convert(const std::string& adapter, const umad_port_t& port) {
  const LidBlock lids{static_cast<Lid>(port.base_lid),
                      static_cast<std::uint8_t>(port.lmc & limits::max_lmc)};
  const std::string layer = text_of(port.link_layer);
  return {adapter,
          static_cast<PortNumber>(port.portnum),
          Guid{be64toh(port.port_guid)},
          layer == "InfiniBand" || layer == "IB",
          {port.state, port.phys_state, {lids, static_cast<Lid>(port.sm_lid)}}};
}

}  // namespace

std::string LocalPort::name() const {
  return fmt::format("{} port {}", printable(adapter), raw(number));
}

LocalPorts list_local_ports() {
  LocalPorts found;
  for (const std::string& name : adapter_names()) {
    umad_ca_t adapter{};
    const int result = umad_get_ca(name.c_str(), &adapter);
    // On a host without adapters, libibumad makes up a name.
    if (result == -ENOENT) continue;
    if (result < 0) {
      found.problems.push_back(fmt::format("cannot read adapter {}: {}", printable(name),
                                           std::generic_category().message(-result)));
      continue;
    }
    const std::unique_ptr<umad_ca_t, decltype(&umad_release_ca)> release(&adapter, umad_release_ca);
    if (adapter.node_type == switch_node_type) continue;
    for (const umad_port_t* port : adapter.ports) {
      if (port != nullptr) found.ports.push_back(convert(name, *port));
    }
  }
  return found;
}

bool natural_less(const std::string& a, const std::string& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

}  // namespace osmlash::loopback
