#include "routing/jobs/tree_moves.h"

#include <algorithm>
#include <limits>

namespace osmlash {
namespace {

constexpr float any_cost = std::numeric_limits<float>::max();

}  // namespace

TreeMoves::TreeMoves(const UsualRoutes& usual, const JobTraffic& traffic, LinkPrices& prices,
                     TurnGate& gate)
    : graph_(usual.graph),
      traffic_(traffic),
      prices_(prices),
      tree_(usual.graph),
      search_(usual, prices, tree_, gate, noise_) {}

// In a random order.
void TreeMoves::queue_movable(std::span<const Bundle> bundles) {
  queue_.clear();
  for (const Bundle& bundle : bundles) {
    if (!bundle.is_movable) continue;
    queue_.push_back(&bundle);
    std::swap(queue_.back(), queue_[noise_.below(queue_.size())]);
  }
}

void TreeMoves::reroute_each(Receiver& to, float heat) {
  const std::span<const Bundle> bundles = traffic_.laid_bundles(to);
  tree_.open(to, bundles);
  queue_movable(bundles);
  Path& old = old_paths_.front();
  for (const Bundle* bundle : queue_) {
    if (tree_.at(bundle->from).bundles > 1) continue;
    tree_.lift(*bundle, prices_, old);
    float bound = prices_.cost(*bundle, old);
    for (std::size_t hop = 0; hop < old.size(); ++hop) {
      bound += heat * bundle->weight * noise_.draw();
    }
    tree_.lay(*bundle, prices_, search_.find(*bundle, heat, bound, path_) ? path_ : old);
  }
  tree_.close(to, bundles);
}

void TreeMoves::regrow(Receiver& to, float heat) {
  const std::span<const Bundle> bundles = traffic_.laid_bundles(to);
  tree_.open(to, bundles);
  queue_movable(bundles);
  // The first bundles have the most choice.
  for (std::size_t i = 0, rings = 0; i < queue_.size(); ++i) {
    if (queue_[i]->is_ring()) std::swap(queue_[rings++], queue_[i]);
  }
  old_paths_.resize(std::max(old_paths_.size(), queue_.size()));
  float allowance = 0;
  for (std::size_t i = 0; i < queue_.size(); ++i) {
    tree_.lift(*queue_[i], prices_, old_paths_[i]);
    allowance += prices_.cost(*queue_[i], old_paths_[i]) + heat * queue_[i]->weight * noise_.draw();
  }
  std::size_t laid = 0;
  for (; laid < queue_.size() && search_.find(*queue_[laid], heat, any_cost, path_); ++laid) {
    allowance -= prices_.cost(*queue_[laid], path_);
    if (allowance <= 0) break;
    tree_.lay(*queue_[laid], prices_, path_);
  }
  if (laid < queue_.size()) {
    for (const Bundle* bundle : std::span(queue_).first(laid)) tree_.lift(*bundle, prices_, path_);
    for (std::size_t i = 0; i < queue_.size(); ++i) tree_.lay(*queue_[i], prices_, old_paths_[i]);
  }
  tree_.close(to, bundles);
}

bool TreeMoves::try_lay_rest(Receiver& to) {
  tree_.open(to, traffic_.laid_bundles(to));
  for (; to.laid < to.bundle_count; ++to.laid) {
    const Bundle& bundle = traffic_.bundles[to.first_bundle + to.laid];
    if (!search_.find(bundle, 0, any_cost, path_)) break;
    tree_.lay(bundle, prices_, path_);
  }
  tree_.close(to, traffic_.laid_bundles(to));
  return to.laid == to.bundle_count;
}

void TreeMoves::follow(Receiver& to, std::span<const PortNumber> column) {
  tree_.open(to, traffic_.laid_bundles(to));
  for (const Bundle& bundle : traffic_.laid_bundles(to)) tree_.lift(bundle, prices_, path_);
  to.laid = to.bundle_count;
  for (const Bundle& bundle : traffic_.laid_bundles(to)) {
    path_.clear();
    for (SwitchId sw = bundle.from; sw != to.root; sw = graph_.links[path_.back()].to) {
      path_.push_back(graph_.link_at(sw, column[raw(sw)]));
    }
    tree_.lay(bundle, prices_, path_);
  }
  tree_.close(to, traffic_.laid_bundles(to));
}

}  // namespace osmlash
