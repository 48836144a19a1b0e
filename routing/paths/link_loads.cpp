#include "routing/paths/link_loads.h"

#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "routing/model/tuning.h"

namespace osmlash {

LinkLoads::LinkLoads(const Network& network, Senders senders)
    : turns_(&network.turns),
      senders_(std::move(senders)),
      slowness_(slowness_of_links(network.graph)),
      own_weight_(slowness_.size()),
      price_(slowness_.size()) {
  const SwitchGraph& graph = network.graph;
  counts_.on_link.resize(graph.links.size());
  counts_.on_turn.resize(turns_->size());
  counts_.trees.resize(graph.links.size());
  float senders_per_host = 1;
  for (const SwitchId sw : senders_.ids()) {
    const auto hosts = static_cast<float>(graph.switches[sw].host_count);
    if (hosts > 0)
      senders_per_host = std::min(senders_per_host, static_cast<float>(senders_[sw]) / hosts);
  }
  // The same for any number of hosts, so that rounding does not make the layers depend on it.
  const auto most_trees = static_cast<float>(limits::max_unicast_lid);
  for (const LinkId link : price_.ids()) {
    const auto flows = static_cast<float>(senders_[graph.links[link].to]);
    own_weight_[link] =
        std::min(tuning::own_flow_credit * senders_per_host, flows) * slowness_[link];
    bias_ceiling_ = std::max(bias_ceiling_, own_weight_[link] * most_trees);
  }
  for (const LinkId link : price_.ids()) reprice(link);
}

std::int64_t LinkLoads::hops() const {
  return std::accumulate(counts_.on_link.begin(), counts_.on_link.end(), std::int64_t{0});
}

std::int64_t LinkLoads::add(const SinkTree& tree, std::int32_t receivers) {
  if (receivers == 0) return 0;
  behind_ = senders_;
  for (const SwitchId sw : tree.inward()) {
    const LinkId link = tree.via[sw];
    const SwitchId parent = tree.parent[sw];
    const std::int32_t routes = behind_[sw] * receivers;
    behind_[parent] += behind_[sw];
    counts_.on_link[link] += routes;
    counts_.trees[link] += receivers;
    reprice(link);
    if (tree.via[parent] != no_link) counts_.on_turn[turns_->id(tree.via[parent], link)] += routes;
  }
  return std::int64_t{behind_[tree.root]} * receivers;
}

void LinkLoads::add_route(SwitchId sender, std::span<const LinkId> route, std::int32_t receivers) {
  const std::int32_t routes = senders_[sender] * receivers;
  counts_.trees[route.front()] += receivers;
  LinkId outer = no_link;
  for (const LinkId link : route) {
    counts_.on_link[link] += routes;
    reprice(link);
    if (outer != no_link) counts_.on_turn[turns_->id(link, outer)] += routes;
    outer = link;
  }
}

}  // namespace osmlash
