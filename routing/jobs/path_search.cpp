#include "routing/jobs/path_search.h"

#include <algorithm>

namespace osmlash {

PathSearch::PathSearch(const UsualRoutes& usual, const LinkPrices& prices, const SenderTree& tree,
                       TurnGate& gate, Noise& noise)
    : usual_(usual),
      prices_(prices),
      tree_(tree),
      gate_(gate),
      noise_(noise),
      approaches_(usual, gate.is_open()),
      visits_(usual.graph.switches.size()) {}

bool PathSearch::find(const Bundle& bundle, float heat, float bound, Path& path) {
  bundle_ = &bundle;
  heat_ = heat * bundle.weight;
  layer_ = usual_.layering.pair_layers.at(tree_.root(), bundle.from);
  if (tree_.at(bundle.from).bundles != 0) {
    path.clear();
    tree_.for_each_link(bundle, [&](LinkId link) { path.push_back(link); });
    return try_take(path);
  }
  approaches_.aim_at(tree_.root());
  if (approaches_.distance(bundle.from) == unreachable) return false;
  max_hops_ = approaches_.distance(bundle.from) + (gate_.is_open() ? tuning::max_extra_hops : 0);
  expected_hop_cost_ =
      gate_.is_open() ? tuning::expected_hop_share * usual_hop_cost_ * bundle.weight : 0;
  for (unsigned tries = 0; tries < tuning::tries_per_path && search(bound, path); ++tries) {
    if (!try_take(path)) continue;
    // A step of fixed size finds the median, which the rare overloads do not sway.
    const bool is_dearer =
        best_.cost > usual_hop_cost_ * bundle.weight * static_cast<float>(path.size());
    usual_hop_cost_ *= is_dearer ? 1.01F : 0.99F;
    return true;
  }
  return false;
}

bool PathSearch::search(float bound, Path& path) {
  ++search_;
  best_ = {bound, bound, no_switch, no_link, 0};
  labels_.assign(1, {0, 0, bundle_->from, no_link, 0});
  visits_[bundle_->from] = {search_, 0, 0};
  wave_start_ = 0;
  for (unsigned hops = 0; wave_start_ < labels_.size(); ++hops) {
    wave_.clear();
    for (; wave_start_ < labels_.size(); ++wave_start_) {
      const float outlook = labels_[wave_start_].outlook;
      if (outlook < best_.cost) wave_.emplace_back(-outlook, wave_start_);
    }
    std::ranges::make_heap(wave_);
    const std::uint64_t enough = work_ + beam_links_;
    for (; !wave_.empty() && work_ < enough && -wave_.front().first < best_.cost;
         wave_.pop_back()) {
      std::ranges::pop_heap(wave_);
      expand(wave_.back().second, hops);
    }
  }
  if (best_.at == no_switch) return false;
  path.clear();
  for (const Label* label = &best_; label->link != no_link; label = &labels_[label->previous]) {
    path.push_back(label->link);
  }
  std::ranges::reverse(path);
  for (SwitchId sw = best_.at; sw != tree_.root(); sw = tree_.at(sw).next) {
    path.push_back(tree_.at(sw).link);
  }
  return true;
}

void PathSearch::expand(std::uint32_t from, unsigned hops) {
  const Label here = labels_[from];
  auto steps = approaches_.from(here.at, max_hops_ - hops - approaches_.distance(here.at));
  // Of many equally short ways, some at random will do.
  if (const std::size_t most = (hops == 0 ? 2 : 1) * std::size_t{beam_links_};
      steps.size() > most && !gate_.is_open()) {
    const std::size_t first = noise_.below(steps.size() + most);
    steps = steps.subspan(std::clamp(first, most, steps.size()) - most, most);
  }
  work_ += steps.size() + 1;
  prices_.price(*bundle_, steps, costs_.data());
  const unsigned first_bound = gate_.binds_first_turn(layer_) ? 1 : 2;  // of the hops before a turn
  for (std::size_t i = 0; i < steps.size(); ++i) {
    float cost = here.cost + costs_[i] + heat_ * noise_.draw();
    if (cost >= best_.cost) continue;
    const LinkId link = steps[i];
    const SwitchId to = approaches_.far_end(link);
    const SenderTree::Branch& branch = tree_.at(to);
    if (hops >= first_bound) cost += turn_cost(here.link, link);
    if (branch.bundles != 0) {
      cost += cost_along_tree(to) + (hops + 1 >= first_bound ? turn_cost(link, branch.link) : 0);
    }
    if (cost >= best_.cost) continue;
    if (branch.bundles != 0 || to == tree_.root()) {
      best_ = {cost, cost, to, link, from};
    } else {
      reach({cost, cost + expected_hop_cost_ * static_cast<float>(approaches_.distance(to)), to,
             link, from});
    }
  }
}

// No cost is negative, so a way that comes back to a switch is never the cheaper one.
void PathSearch::reach(const Label& label) {
  Visit& visit = visits_[label.at];
  const bool seen = visit.search == search_;
  if (seen && visit.cost <= label.cost) return;
  if (seen && visit.label >= wave_start_) {
    labels_[visit.label] = label;
    visit.cost = label.cost;
    return;
  }
  visit = {search_, static_cast<std::uint32_t>(labels_.size()), label.cost};
  labels_.push_back(label);
}

float PathSearch::cost_along_tree(SwitchId sw) {
  if (visits_[sw].search == search_) return visits_[sw].cost;
  const SenderTree::Branch& branch = tree_.at(sw);
  float cost = prices_.cost(*bundle_, branch.link) + heat_ * noise_.draw();
  if (branch.next != tree_.root()) {
    cost += turn_cost(branch.link, tree_.at(branch.next).link);
    cost += cost_along_tree(branch.next);
  }
  ++work_;
  visits_[sw] = {search_, 0, cost};
  return cost;
}

bool PathSearch::try_take(const Path& path) {
  for (std::size_t i = gate_.binds_first_turn(layer_) ? 1 : 2; i < path.size(); ++i) {
    if (!gate_.try_take(path[i - 1], path[i], layer_)) return false;
  }
  return true;
}

}  // namespace osmlash
