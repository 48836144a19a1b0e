#include "routing/repair/reroute.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash {

Rerouter::Rerouter(Paths& paths, Layers& layers, const Damage& damage)
    : graph_(paths.network->graph),
      paths_(paths),
      layers_(layers),
      damage_(damage),
      tree_(*paths.network, paths.loads, layers.cdg, tuning::repair_focus),
      search_(graph_, layers.escape_trees.front(), tree_),
      reader_(graph_),
      orphans_(graph_) {}

void Rerouter::reroute(const Destination& destination) {
  orphans_.find(paths_.column(destination), destination.root, damage_.breaks);
  const bool broken = !orphans_.all().empty();
  const bool grown = !damage_.is_new.empty();
  const bool incomplete = damage_.incomplete[destination.lid] != 0;
  if (!broken && !incomplete && !(grown && destination.receivers > 0)) return;
  mend(destination, broken && !grown && (damage_.breaks_explain_all || !incomplete));
}

void Rerouter::admit(const Destination& destination) {
  const SinkTree& tree = reader_.read(paths_.column(destination), destination.root);
  paths_.loads.add(tree, destination.receivers);
  bool fits = true;
  TreeDependencies().for_each(tree, layers_.pair_layers.with(destination.root), layers_.scheme,
                              [&](LinkId first, LinkId second, LayerSet set) {
                                fits = layers_.cdg.try_add(first, second, set) && fits;
                              });
  orphans_.find(paths_.column(destination), destination.root, damage_.breaks);
  if (!fits || !orphans_.all().empty()) mend(destination, fits);
}

void Rerouter::mend(const Destination& destination, bool orphans_alone) {
  TreeGoal goal{destination.root, layers_.pair_layers.with(destination.root)};
  goal.transit = orphans_transit(goal.layer_of);
  if (!orphans_alone || !try_orphans_alone(goal, destination)) regrow(goal, destination);
}

// A switch that lost its route should take a link that also suits those that lost it with it.
std::span<const LayerSet> Rerouter::orphans_transit(std::span<const Layer> layer_of) {
  transit_.assign(graph_.switches.size(), 0);
  for (auto rest = orphans_.all(); !rest.empty(); rest = rest.first(rest.size() - 1)) {
    const SwitchId sw = rest.back();
    const LinkId via = orphans_.via(sw);
    if (via == no_link || !orphans_.contains(graph_.links[via].from)) continue;
    transit_[graph_.links[via].from] |=
        static_cast<LayerSet>(transit_[sw] | only(layer_of[raw(sw)]));
  }
  return transit_;
}

bool Rerouter::try_orphans_alone(const TreeGoal& goal, const Destination& destination) {
  count_orphans_routes(destination, -destination.receivers);
  const unsigned detour = destination.receivers > 0 ? 0 : limits::repair_detour;
  const bool all =
      try_reattach(*paths_.network, goal, orphans_, detour, damage_.jitter_range, search_, tree_);
  for (const SwitchId orphan : orphans_.all()) {
    const LinkId via = tree_.sink_tree().via[orphan];
    paths_.forwarding.at(orphan, destination.lid) =
        via == no_link ? no_port : graph_.links[via].to_port;
  }
  count_orphans_routes(destination, destination.receivers);
  return all;
}

// Like the loads, it counts only routes that arrive.
void Rerouter::count_orphans_routes(const Destination& destination, std::int32_t receivers) {
  if (receivers == 0) return;
  for (const SwitchId orphan : orphans_.all()) {
    route_.clear();
    SwitchId sw = orphan;
    while (sw != destination.root && orphans_.via(sw) != no_link &&
           route_.size() < graph_.switches.size()) {
      sw = graph_.links[route_.emplace_back(orphans_.via(sw))].from;
    }
    if (sw == destination.root) paths_.loads.add_route(orphan, route_, receivers);
  }
}

// Switches with whole routes keep their links, and the others keep theirs where that is no longer.
// Either moves for a better route over a link that is new.
void Rerouter::regrow(const TreeGoal& goal, const Destination& destination) {
  const SinkTree& old = reader_.read(paths_.column(destination), destination.root);
  paths_.loads.add(old, -destination.receivers);
  intact_.assign(graph_.switches.size(), 0);
  for (const SwitchId sw : old.branches()) intact_[sw] = 1;
  const Wavefront& front = tree_.front();
  const auto keep_old_link = [&](SwitchId sw) {
    using enum TreeSearch::Choice;
    const Wavefront::Candidate best = front.best_candidate(sw);
    if (leads_over_new_link(Wavefront::link_of(best)) && tree_.try_attach(sw, best, 0))
      return Attached;
    if (old.via[sw] == no_link) return Open;
    if (front.depth(old.parent[sw]) > front.depth_of(best)) return intact_[sw] != 0 ? Waits : Open;
    if (tree_.try_attach(sw, old.via[sw])) return Attached;
    intact_[sw] = 0;
    return Open;
  };
  paths_.place(destination, search_.grow(goal, nullptr, keep_old_link));
}

bool Rerouter::leads_over_new_link(LinkId link) const {
  if (damage_.is_new.empty()) return false;
  while (link != no_link && damage_.is_new[link] == 0)
    link = tree_.sink_tree().via[graph_.links[link].from];
  return link != no_link;
}

}  // namespace osmlash
