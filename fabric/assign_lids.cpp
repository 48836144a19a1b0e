#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <tuple>

#include "base/limits.h"
#include "fabric/fabric.h"

namespace osmlash {
namespace {

// Switches first, then hosts, each by GUID.
std::vector<PortRef> ports_that_need_a_lid(const Fabric& fabric) {
  std::vector<PortRef> ports;
  for (const NodeId id : fabric.nodes.ids()) {
    const Node& node = fabric.nodes[id];
    for (const PortNumber number : node.ports.ids()) {
      if (node.is_switch() ? number == PortNumber{0} : node.ports[number].peer.has_value()) {
        ports.push_back({id, number});
      }
    }
  }
  std::ranges::stable_sort(ports, {}, [&](PortRef at) {
    const Node& node = fabric.nodes[at.node];
    return std::tuple(!node.is_switch(), node.guid, at.port);
  });
  return ports;
}

class LidSpace {
 public:
  bool claim(std::size_t base, unsigned lmc) {
    const std::size_t count = std::size_t{1} << lmc;
    if (base == 0 || base % count != 0 || base + count > taken_.size()) return false;
    for (const Lid lid : IdRange<Lid>(base, base + count)) {
      if (taken_[raw(lid)]) return false;
    }
    for (const Lid lid : IdRange<Lid>(base, base + count)) taken_[raw(lid)] = true;
    return true;
  }

  Lid claim_lowest(unsigned lmc) {
    for (std::size_t& base = next_[lmc]; base < taken_.size(); base += std::size_t{1} << lmc) {
      if (claim(base, lmc)) return static_cast<Lid>(base);
    }
    throw std::runtime_error(
        fmt::format("the fabric needs more than the {} unicast LIDs", limits::max_unicast_lid));
  }

 private:
  std::vector<bool> taken_ = std::vector<bool>(limits::max_unicast_lid + 1);
  std::array<std::size_t, 8> next_{};  // per LMC: no block below is free
};

}  // namespace

void assign_missing_lids(Fabric& fabric) {
  LidSpace space;
  std::vector<Port*> waiting;
  for (const PortRef at : ports_that_need_a_lid(fabric)) {
    Port& port = fabric.port(at);
    if (!space.claim(raw(port.lid), port.lmc & 7U)) waiting.push_back(&port);
  }
  for (Port* port : waiting) port->lid = space.claim_lowest(port->lmc & 7U);
}

}  // namespace osmlash
