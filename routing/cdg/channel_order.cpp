#include "routing/cdg/channel_order.h"

namespace osmlash {

std::optional<ChannelOrder> topological_order(const Network& network, const LayerScheme& scheme,
                                              const TurnLayers& dependencies) {
  const SwitchGraph& graph = network.graph;
  ChannelOrder order;
  for (const Layer layer : LayersIn{scheme.all()}) {
    IdVector<LinkId, std::uint32_t> waiting(graph.links.size());
    network.for_each_turn([&](LinkId, LinkId second, TurnId turn) {
      waiting[second] += dependencies[turn] >> layer & 1U;
    });
    std::vector<LinkId> ready;
    for (const LinkId link : waiting.ids()) {
      if (waiting[link] == 0) ready.push_back(link);
    }
    LinkRanks& ranks = order.emplace_back(waiting.size());
    for (std::size_t rank = 0; rank < ready.size(); ++rank) {
      const LinkId first = ready[rank];
      ranks[first] = static_cast<std::int64_t>(rank);
      for (const LinkId second : graph.links_from(graph.links[first].to)) {
        const bool depends = (dependencies[network.turns.id(first, second)] & only(layer)) != 0;
        if (depends && --waiting[second] == 0) ready.push_back(second);
      }
    }
    if (ready.size() < waiting.size()) return std::nullopt;
  }
  return order;
}

}  // namespace osmlash
