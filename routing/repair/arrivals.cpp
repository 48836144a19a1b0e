#include "routing/repair/arrivals.h"

#include <algorithm>
#include <utility>

#include "routing/repair/survey.h"

namespace osmlash {

Arrivals::Arrivals(const SwitchGraph& graph, const Inheritance& old)
    : graph_(graph), model_(graph.switches.size()) {
  const Matching& match = old.match();
  // New links move routes anyway, so all endpoints settle.
  if (match.new_links > 0) return;
  added_endpoints_ = old.added_endpoints();
  known_ = added_endpoints_.size();
  for (std::size_t i = graph.endpoints.size(); i-- > 0;) {
    const Endpoint& end = graph.endpoints[i];
    if (match.old_endpoint[i] != nullptr && end.is_host()) model_[end.at] = end.base_lid;
  }
  // So do the first hosts of a switch, or it would not count as a sender.
  for (std::uint32_t i = 0; i < graph.endpoints.size(); ++i) {
    if (match.old_endpoint[i] == nullptr && model_[graph.endpoints[i].at] != Lid{0}) {
      added_endpoints_.push_back(i);
    }
  }
}

SwitchGraph Arrivals::without_added_endpoints() const {
  SwitchGraph graph = graph_;
  for (const std::uint32_t late : added_endpoints_) {
    Endpoint& end = graph.endpoints[late];
    if (!std::exchange(end.computes, false)) continue;
    --graph.switches[end.at].host_count;
    --graph.host_count;
  }
  return graph;
}

std::vector<Destination> Arrivals::settled(const Paths& paths) const {
  IdVector<Lid, std::uint8_t> is_late(graph_.lid_limit);
  for (const std::uint32_t late : added_endpoints_) {
    for (const Lid lid : graph_.endpoints[late].lids()) is_late[lid] = 1;
  }
  std::vector<Destination> all = all_destinations(paths);
  std::erase_if(all, [&](const Destination& to) { return is_late[to.lid] != 0; });
  return all;
}

double Arrivals::serve(Paths& paths, Layers& layers, Rerouter& rerouter) const {
  const double stretch = paths.stretch();
  std::vector<Destination> new_hosts;
  for (std::size_t i = 0; i < added_endpoints_.size(); ++i) {
    const Endpoint& end = graph_.endpoints[added_endpoints_[i]];
    for (const Lid lid : end.lids()) {
      const Destination to{end.at, lid, end.is_host() ? 1 : 0};
      if (i >= known_) paths.copy_routes(end.at, model_[end.at], lid);
      if (i >= known_ && end.is_host()) new_hosts.push_back(to);
      rerouter.admit(to);
    }
  }
  balance_in_layers(paths, layers, new_hosts, tuning::repair_focus, LastResort::PresentRoute);
  return stretch;
}

}  // namespace osmlash
