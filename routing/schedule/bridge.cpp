#include "routing/schedule/bridge.h"

#include <algorithm>

#include "routing/repair/reroute.h"
#include "routing/repair/survey.h"

namespace osmlash {

BridgeBuilder::BridgeBuilder(const Network& network, const Layering& during,
                             const ForwardingTables& now, const TurnLayers& turns,
                             const ChannelOrder& order)
    : network_(network),
      during_(during),
      turns_(turns),
      order_(order),
      now_(network, Granularity::PerLid, now.shared()),
      incomplete_(survey(now_, during, all_destinations(now_)).incomplete) {}

Layers BridgeBuilder::present_layers() const {
  Layers layers(network_, during_, order_);
  add_dependencies(now_, turns_, layers.cdg);
  layers.renew_search_budget(now_);
  return layers;
}

ChannelOrder BridgeBuilder::order_admitting(const std::vector<EscapeTree>& trees,
                                            const TurnLayers& first,
                                            const ChannelOrder& start) const {
  Layers layers(network_, {during_.scheme, {}, trees}, start);
  add_dependencies(now_, first, layers.cdg);
  layers.renew_search_budget(now_);
  add_dependencies(now_, turns_, layers.cdg);
  return layers.cdg.order();
}

// A destination that finds no way keeps its routes, and may find one on the next bridge.
std::optional<Routing> BridgeBuilder::conform_to(
    const ChannelOrder& ahead, const std::vector<EscapeTree>& escape_trees) const {
  const SwitchGraph& graph = network_.graph;
  Paths paths = now_;
  Layers layers = present_layers();
  layers.escape_trees = escape_trees;
  if (Layers trial = layers; trial.try_add_escape_turns(graph)) layers = std::move(trial);

  Damage damage{{}, incomplete_};
  network_.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    const auto clashing =
        static_cast<LayerSet>(during_.scheme.all() & ~ascending_layers(ahead, first, second));
    layers.cdg.bar(first, second, clashing);
    if ((turns_[turn] & clashing) != 0)
      damage.breaks.push_back(Break::of_turn(graph, first, second));
  });
  Rerouter rerouter(paths, layers, damage);
  for (const Destination& to : all_destinations(paths)) {
    try {
      rerouter.reroute(to);
    } catch (const NoEscape&) {
      std::ranges::copy(now_.column(to), paths.column(to).begin());
    }
  }
  if (paths.forwarding == now_.forwarding) return std::nullopt;
  return finish(std::move(paths), std::move(layers), 1);
}

}  // namespace osmlash
