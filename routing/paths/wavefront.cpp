#include "routing/paths/wavefront.h"

#include <algorithm>

namespace osmlash {

Wavefront::Wavefront(const Network& network, const LinkLoads& loads, float focus)
    : focus_(focus),
      graph_(&network.graph),
      loads_(&loads),
      dag_(*graph_, network.distances),
      tree_(*graph_),
      best_(graph_->switches.size()),
      cost_(best_.size()),
      depth_(best_.size()),
      reached_(best_.size() + 1) {
  for (const Link& link : graph_->links) {
    from_.push_back(link.from);
    to_.push_back(link.to);
  }
}

void Wavefront::start(SwitchId root) {
  std::ranges::fill(best_, none);
  std::ranges::fill(depth_, unreachable);
  std::ranges::fill(tree_.via, no_link);
  on_dag_ = loads_->senders()[root] >= tuning::min_trees_per_dag;
  tree_.root = root;
  tree_.parent[root] = no_switch;
  tree_.order.assign(1, root);
  best_[root] = joined;
  cost_[root] = 0;
  depth_[root] = 0;
  advanced_ = 0;
  waves_ = 0;
}

std::span<const SwitchId> Wavefront::advance() {
  if (tree_.order.size() == best_.size()) return {};
  ++waves_;
  if (on_dag_ && advanced_ > 0) return advance_on_dag();
  // Plain pointers tell the compiler that the stores do not move the arrays.
  Candidate* const best = best_.data();
  const SwitchId* const to = to_.data();
  SwitchId* const reached = reached_.data();
  std::size_t count = 0;
  const auto propose = [&](LinkId link, float cost) {
    const SwitchId sw = to[raw(link)];
    const Candidate old = best[raw(sw)];
    reached[count] = sw;
    count += old == none ? 1 : 0;
    best[raw(sw)] = std::min(old, candidate(cost, link));
  };
  for (const SwitchId from : std::span(tree_.order).subspan(advanced_)) {
    if (from == tree_.root) {
      for (const LinkId link : graph_->links_from(from)) propose(link, loads_->cost(link));
      continue;
    }
    const float so_far = carried_cost(from);
    const LinkLoads::Onward onward = loads_->after(tree_.via[from]);
    for (const LinkId link : graph_->links_from(from)) propose(link, so_far + onward.cost(link));
  }
  advanced_ = tree_.order.size();
  return {reached, count};
}

// The same candidates, from only the links that can win.
std::span<const SwitchId> Wavefront::advance_on_dag() {
  dag_.set_root(tree_.root);
  // Not the last switch's depth: a pinned switch may join deeper than its distance.
  const auto wave = dag_.at_distance(waves_);
  if (wave.empty()) return wave;
  Candidate* const best = best_.data();
  for (const SwitchId from : std::span(tree_.order).subspan(advanced_)) {
    const float so_far = carried_cost(from);
    const LinkLoads::Onward onward = loads_->after(tree_.via[from]);
    for (const auto [link, to] : dag_.steps_from(from)) {
      best[raw(to)] = std::min(best[raw(to)], candidate(so_far + onward.cost(link), link));
    }
  }
  advanced_ = tree_.order.size();
  return wave;
}

const SinkTree& Wavefront::grow_freely(SwitchId root) {
  start(root);
  for (auto wave = advance(); !wave.empty(); wave = advance()) {
    for (const SwitchId sw : wave) join(sw, from_[link_of(best_[sw])], best_[sw]);
  }
  return tree_;
}

void Wavefront::restore_order() {
  const std::vector<SwitchId> members(tree_.branches().begin(), tree_.branches().end());
  for (const SwitchId sw : members) depth_[sw] = unreachable;
  tree_.order.resize(1);
  std::vector<SwitchId> chain;
  for (const SwitchId member : members) {
    for (SwitchId sw = member; !has_joined(sw); sw = tree_.parent[sw]) chain.push_back(sw);
    for (; !chain.empty(); chain.pop_back()) {
      const SwitchId sw = chain.back();
      join(sw, tree_.parent[sw], candidate_over(tree_.via[sw]));
    }
  }
}

}  // namespace osmlash
