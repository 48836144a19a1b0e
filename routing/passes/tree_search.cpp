#include "routing/passes/tree_search.h"

#include <algorithm>
#include <utility>

namespace osmlash {

TreeSearch::TreeSearch(const SwitchGraph& graph, const EscapeTree& escape_tree, LayeredTree& tree)
    : graph_(graph),
      escape_tree_(escape_tree),
      tree_(tree),
      front_(tree.front()),
      escape_routes_(graph),
      pinned_(graph.switches.size()) {}

const SinkTree& TreeSearch::escape_routes(SwitchId root) {
  escape_tree_.root_at(graph_, root, escape_routes_);
  return escape_routes_;
}

const SinkTree& TreeSearch::grow(const TreeGoal& goal, const SinkTree* fitting,
                                 const Preference& preference) {
  fitting_ = fitting;
  std::ranges::fill(pinned_, 0);
  for (;; pin_stranded()) {
    tree_.start(goal);
    stranded_.clear();
    spread(preference);
    bool moved = false;
    while (!stranded_.empty() && rescue_stranded()) {
      moved = true;
      spread(preference);
    }
    if (stranded_.empty()) {
      if (moved) front_.restore_order();
      return front_.tree();
    }
  }
}

// Leaves in stranded_ the switches that the wave reached and that are still off the tree.
void TreeSearch::spread(const Preference& preference) {
  for (auto wave = front_.advance(); !wave.empty(); wave = front_.advance()) {
    for (const SwitchId sw : wave) {
      if (try_settle(sw, preference)) continue;
      front_.decline(sw);
      stranded_.push_back(sw);
    }
  }
  std::erase_if(stranded_, [&](SwitchId sw) { return front_.has_joined(sw); });
  std::ranges::sort(stranded_);
  stranded_.erase(std::unique(stranded_.begin(), stranded_.end()), stranded_.end());
}

bool TreeSearch::try_settle(SwitchId sw, const Preference& preference) {
  if (pinned_[sw] != 0) return try_pinned_link(sw);
  const Choice choice = preference ? preference(sw) : Choice::Open;
  if (choice != Choice::Open) return choice == Choice::Attached;
  const Wavefront::Candidate best = front_.best_candidate(sw);
  if (tree_.try_attach(sw, best, tree_.goal().transit_at(sw))) return true;
  return tree_.try_attach_any(sw,
                              tree_.candidates(sw, front_.depth_of(best), front_.depth_of(best)));
}

bool TreeSearch::try_pinned_link(SwitchId sw) {
  return front_.has_joined(fitting_->parent[sw]) && tree_.try_attach(sw, fitting_->via[sw]);
}

// Returns whether any switch joined.
bool TreeSearch::rescue_stranded() {
  const std::size_t before = front_.tree().order.size();
  std::vector<LinkId> links;
  for (const SwitchId sw : stranded_) {
    if (pinned_[sw] != 0) {
      try_pinned_link(sw);
      continue;
    }
    links.clear();
    std::ranges::transform(tree_.candidates(sw, 0, unreachable - 1), std::back_inserter(links),
                           Wavefront::link_of);
    if (std::ranges::any_of(links, [&](LinkId link) { return tree_.try_attach(sw, link); }))
      continue;
    for (const LinkId link : links) {
      const SwitchId neighbour = front_.source_of(link);
      if (pinned_[neighbour] == 0 && tree_.try_reparent(neighbour, link) &&
          tree_.try_attach(sw, link))
        break;
    }
  }
  return front_.tree().order.size() > before;
}

// Pins each stranded switch, and as much of its route on the fitting tree as seems needed.
void TreeSearch::pin_stranded() {
  const TreeGoal& goal = tree_.goal();
  if (fitting_ == nullptr) fitting_ = &escape_routes(goal.root);
  bool progress = false;
  const auto pin = [&](SwitchId sw) { progress = std::exchange(pinned_[sw], 1) == 0 || progress; };
  for (const SwitchId stranded : stranded_) {
    if (!front_.has_joined(fitting_->parent[stranded])) continue;
    LayerSet layers = 0;
    for (SwitchId sw = stranded; sw != goal.root; sw = fitting_->parent[sw]) {
      pin(sw);
      layers |= only(goal.layer_of[raw(sw)]);
      if (front_.has_joined(fitting_->parent[sw]) && tree_.try_transit(fitting_->via[sw], layers))
        break;
    }
  }
  if (progress) return;
  for (const SwitchId stranded : stranded_) {
    for (SwitchId sw = stranded; sw != goal.root; sw = fitting_->parent[sw]) pin(sw);
  }
  if (!progress) throw NoEscape();
}

}  // namespace osmlash
