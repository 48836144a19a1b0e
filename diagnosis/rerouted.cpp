#include "diagnosis/rerouted.h"

#include <algorithm>
#include <set>
#include <utility>

namespace osmlash {

Rerouting::Rerouting(const RoutedFabric& before, const RoutedFabric& after)
    : before_(before), after_(after) {
  for (const Switch& sw : after.graph.switches) earlier_id_.push_back(before.graph.find(sw.guid));
  std::set<Guid> earlier;
  for (const Endpoint& end : before.graph.endpoints)
    earlier.insert(before.fabric.port(end.port).guid);
  for (const Endpoint& end : after.graph.endpoints) {
    const Guid port = after.fabric.port(end.port).guid;
    if (earlier.contains(port) && raw(end.base_lid) < before.tables.forwarding.lid_limit())
      kept_.emplace(port, &end);
  }
}

bool Rerouting::touches(const Job& job) const {
  return std::ranges::any_of(job.rails, [&](std::vector<Guid> ports) {
    ports.insert(ports.end(), job.storage.begin(), job.storage.end());
    return differs(ports);
  });
}

bool Rerouting::differs(std::span<const Guid> ports) const {
  const SwitchGraph& graph = after_.graph;
  std::vector<const Endpoint*> ends;
  std::set<SwitchId> leaves;
  for (const Guid port : ports) {
    const auto end = kept_.find(port);
    if (end == kept_.end()) continue;
    ends.push_back(end->second);
    leaves.insert(end->second->at);
  }
  IdVector<SwitchId, const Endpoint*> followed_to(graph.switches.size());
  for (const Endpoint* to : ends) {
    for (SwitchId sw : leaves) {
      while (std::exchange(followed_to[sw], to) != to) {
        const PortNumber out = after_.tables.forwarding.at(sw, to->base_lid);
        if (earlier_id_[sw] == no_switch ||
            before_.tables.forwarding.at(earlier_id_[sw], to->base_lid) != out)
          return true;
        if (const LinkId link = graph.link_at(sw, out); link != no_link) sw = graph.links[link].to;
      }
    }
  }
  return false;
}

}  // namespace osmlash
