#include "routing/passes/layered_tree.h"

#include <algorithm>

namespace osmlash {

LayeredTree::LayeredTree(const Network& network, const LinkLoads& loads,
                         ChannelDependencyGraph& cdg, float focus)
    : graph_(&network.graph),
      cdg_(&cdg),
      front_(network, loads, focus),
      state_(graph_->switches.size()) {}

void LayeredTree::start(const TreeGoal& goal) {
  goal_ = goal;
  front_.start(goal.root);
  state_[goal.root] = {cdg_->scheme().all()};
}

std::span<LayeredTree::Candidate> LayeredTree::candidates(SwitchId sw, unsigned min_depth,
                                                          unsigned max_depth) {
  candidates_.clear();
  for (const LinkId out : graph_->links_from(sw)) {
    const unsigned depth = front_.depth(front_.target_of(out));
    if (depth - min_depth <= max_depth - min_depth)
      candidates_.push_back(front_.candidate_over(graph_->links[out].reverse));
  }
  if (min_depth == max_depth) {
    std::ranges::sort(candidates_);
  } else {
    std::ranges::sort(candidates_, {},
                      [&](Candidate one) { return std::pair(front_.depth_of(one), one); });
  }
  return candidates_;
}

bool LayeredTree::try_attach(SwitchId sw, Candidate candidate, LayerSet transit) {
  const LinkId link = Wavefront::link_of(candidate);
  const Layer layer = goal_.layer_of[raw(sw)];
  if (!try_transit(link, transit) || !try_first_link(link, layer)) return false;
  join(sw, candidate, layer, transit);
  return true;
}

bool LayeredTree::try_attach_any(SwitchId sw, std::span<const Candidate> candidates) {
  const auto try_each = [&](LayerSet transit) {
    return std::ranges::any_of(candidates, [&](Candidate one) {
      return try_attach(sw, one, transit) || try_other_layer(sw, one, transit);
    });
  };
  return try_each(goal_.transit_at(sw)) || (goal_.transit_at(sw) != 0 && try_each(0));
}

bool LayeredTree::try_other_layer(SwitchId sw, Candidate candidate, LayerSet transit) {
  ReturnRoutes* const back = goal_.return_routes;
  const LinkId link = Wavefront::link_of(candidate);
  if (back == nullptr || !try_transit(link, transit)) return false;
  const unsigned blocked = state_[front_.source_of(link)].blocked;
  for (const Layer layer : LayersIn{back->open_layers(goal_.root, sw) & ~blocked}) {
    if (!try_first_link(link, layer) || !back->try_add(goal_.root, sw, layer)) continue;
    join(sw, candidate, layer, transit);
    return true;
  }
  return false;
}

void LayeredTree::join(SwitchId sw, Candidate candidate, Layer layer, LayerSet transit) {
  const SwitchId parent = front_.source_of(Wavefront::link_of(candidate));
  front_.join(sw, parent, candidate);
  const LayerSet own = cdg_->scheme().bound_at_first_turn(only(layer));
  state_[sw] = {static_cast<LayerSet>(transit | own), state_[parent].blocked, layer};
}

bool LayeredTree::try_first_link(LinkId link, Layer layer) {
  return try_transit(link, cdg_->scheme().bound_at_first_turn(only(layer))) &&
         try_open(front_.source_of(link), layer);
}

bool LayeredTree::try_transit(LinkId link, LayerSet layers) {
  if (layers == 0) return true;
  const SwitchId from = front_.source_of(link);
  if (from == goal_.root) return true;
  const LinkId before = sink_tree().via[from];
  if ((layers & ~(state_[from].open & cdg_->accepting(before, link))) == 0) return true;
  if ((layers & (state_[from].blocked | cdg_->refusing(before, link))) != 0) return false;
  for (const Layer layer : LayersIn{layers}) {
    if (!try_open(from, layer)) return false;
  }
  return cdg_->try_add(before, link, layers);
}

// Puts all turns from the switch's link to the root into the layer, if it takes them.
bool LayeredTree::try_open(SwitchId sw, Layer layer) {
  const LayerSet bit = only(layer);
  if ((state_[sw].open & bit) != 0) return true;
  const SinkTree& tree = sink_tree();
  bool possible = true;
  chain_.clear();
  for (SwitchId at = sw; possible && (state_[at].open & bit) == 0; at = tree.parent[at]) {
    chain_.push_back(at);
    const SwitchId parent = tree.parent[at];
    possible = (state_[at].blocked & bit) == 0 &&
               (parent == tree.root || (cdg_->refusing(tree.via[parent], tree.via[at]) & bit) == 0);
  }
  for (; !chain_.empty(); chain_.pop_back()) {
    const SwitchId at = chain_.back();
    const SwitchId parent = tree.parent[at];
    possible =
        possible && (parent == tree.root || cdg_->try_add(tree.via[parent], tree.via[at], bit));
    (possible ? state_[at].open : state_[at].blocked) |= bit;
  }
  return possible;
}

bool LayeredTree::try_reparent(SwitchId sw, LinkId onward) {
  const SinkTree& tree = sink_tree();
  if (sw == tree.root) return false;
  const LayerSet newcomer = only(goal_.layer_of[raw(graph_->links[onward].to)]);
  const auto needed = static_cast<LayerSet>(state_[sw].open | newcomer);
  const auto try_children = [&](LinkId link) {
    for (const LinkId out : graph_->links_from(sw)) {
      const SwitchId child = graph_->links[out].to;
      if (tree.via[child] == out && !cdg_->try_add(link, out, state_[child].open)) return false;
    }
    return true;
  };
  const auto is_below = [&](SwitchId other) {
    while (other != sw && other != tree.root) other = tree.parent[other];
    return other == sw;
  };

  for (const Candidate candidate : candidates(sw, 0, unreachable - 1)) {
    const LinkId link = Wavefront::link_of(candidate);
    const SwitchId parent = front_.source_of(link);
    if (link == tree.via[sw] || is_below(parent)) continue;
    if (!try_transit(link, needed) || !try_first_link(link, state_[sw].layer)) continue;
    if (!cdg_->try_add(link, onward, cdg_->scheme().bound_at_first_turn(newcomer))) continue;
    if (!try_children(link)) continue;
    front_.move(sw, parent, candidate);
    state_[sw].open = needed;
    state_[sw].blocked = 0;
    return true;
  }
  return false;
}

}  // namespace osmlash
