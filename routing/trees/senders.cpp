#include "routing/trees/senders.h"

#include <algorithm>
#include <array>
#include <limits>

#include "routing/model/tuning.h"

namespace osmlash {

SenderRouter::SenderRouter(const FatTree& tree) : tree_(tree), window_(tree.levels.size()) {
  const SwitchGraph& graph = *tree.graph;
  for (const SwitchId sw : graph.switches.ids()) {
    hosts_.push_back(static_cast<std::int32_t>(graph.switches[sw].host_count));
    if (hosts_[sw] > 0) senders_.push_back(sw);
  }
  for (const SwitchId sw : tree.upward) {
    window_[sw] = static_cast<float>(hosts_[sw]);
    std::vector<SwitchId> children;
    for (const FatTree::Step& step : tree.below(sw)) children.push_back(step.to);
    std::ranges::sort(children);
    children.erase(std::unique(children.begin(), children.end()), children.end());
    for (const SwitchId child : children) window_[sw] += window_[child];
  }
}

void SenderRouter::start(const MainPaths& main_paths) {
  main_paths_ = &main_paths;
  use_.assign(tree_.slowness.size(), {});
  state_.assign(hosts_.size(), {});
  last_passed_.assign(hosts_.size(), 0);
  now_ = 0;
}

void SenderRouter::route(SwitchId destination, std::span<const FatTree::Step> main_path,
                         Column column) {
  ++now_;
  destination_ = destination;
  hops_ = tree_.hops.from(destination);
  joined_.clear();
  join(destination, {});
  gather_below(destination);
  for (SwitchId sw = destination; const FatTree::Step& step : main_path) {
    join(step.to, {.next = sw, .cable = step.cable, .port = step.far_port, .on_main_path = true});
    gather_below(sw = step.to);
  }
  for (const SwitchId sw : senders_) {
    if (!has_joined(sw) && hops_[raw(sw)] != UpDownHops::none) take_cheapest_way(sw);
  }
  count_routes(column);
}

void SenderRouter::join(SwitchId sw, const State& state) {
  state_[sw] = state;
  state_[sw].joined = now_;
  joined_.push_back(sw);
}

// Joins the switches for which a shortest way climbs to this one. Where there is a choice they take
// the parent that has rested longest, and so all the same one: flows to one host never collide.
void SenderRouter::gather_below(SwitchId sw) {
  for (std::size_t next = joined_.size();; sw = joined_[next++]) {
    const unsigned farther = hops_[raw(sw)] + 1U;
    for (const FatTree::Step& step : tree_.below(sw)) {
      if (hops_[raw(step.to)] != farther) continue;
      State& child = state_[step.to];
      if (child.joined != now_) {
        join(step.to, {.next = sw, .cable = step.cable, .port = step.far_port, .climbs = true});
      } else if (last_passed_[sw] == last_passed_[child.next]
                     ? climb_cost(step.to, step.cable) < climb_cost(step.to, child.cable)
                     : last_passed_[sw] < last_passed_[child.next]) {
        child.next = sw;
        child.cable = step.cable;
        child.port = step.far_port;
      }
    }
    if (next == joined_.size()) return;
  }
}

// The flows that one more would meet there: in the same step of an all-to-all, and at random.
float SenderRouter::climb_cost(SwitchId from, CableId cable) const {
  const Use& use = use_[cable];
  const float same_step =
      std::max(0.F, 1 - static_cast<float>(now_ - use.last) / (window_[from] + 1));
  const float at_random = static_cast<float>(use.upward) / static_cast<float>(now_);
  return (tuning::idle_cable_cost + same_step + at_random) * tree_.slowness[cable];
}

float SenderRouter::descent_cost(CableId cable) const {
  const float astray =
      static_cast<float>(use_[cable].astray) / static_cast<float>(tree_.graph->host_count);
  return (tuning::idle_cable_cost + static_cast<float>(main_paths_->destinations[cable]) + astray) *
         tree_.slowness[cable];
}

float SenderRouter::cost_from(SwitchId sw) const {
  float cost = 0;
  for (; sw != destination_ && !state_[sw].on_main_path; sw = state_[sw].next) {
    cost += state_[sw].climbs ? climb_cost(sw, state_[sw].cable) : descent_cost(state_[sw].cable);
  }
  return cost;
}

// Of the steps to switches that have not joined, it follows only the few cheapest.
SenderRouter::Way SenderRouter::cheapest_way(SwitchId sw) const {
  constexpr Way no_way{std::numeric_limits<float>::infinity(), nullptr};
  const bool climbs = !tree_.is_above(sw, destination_);
  Way best = no_way;
  std::array<Way, tuning::ways_tried> open;
  open.fill(no_way);
  for (const FatTree::Step& step : climbs ? tree_.above(sw) : tree_.below(sw)) {
    if (hops_[raw(step.to)] >= hops_[raw(sw)]) continue;
    Way way{climbs ? climb_cost(sw, step.cable) : descent_cost(step.cable), &step};
    if (has_joined(step.to)) {
      way.cost += cost_from(step.to);
      if (way.cost < best.cost) best = way;
      continue;
    }
    for (Way& kept : open) {
      if (way.cost < kept.cost) std::swap(way, kept);
    }
  }
  for (Way way : open) {
    if (way.cost >= best.cost) break;
    way.cost += cheapest_way(way.step->to).cost;
    if (way.cost < best.cost) best = way;
  }
  return best;
}

void SenderRouter::take_cheapest_way(SwitchId sw) {
  const FatTree::Step& step = *cheapest_way(sw).step;
  if (!has_joined(step.to)) take_cheapest_way(step.to);
  join(sw, {.next = step.to,
            .cable = step.cable,
            .port = step.port,
            .climbs = tree_.levels[step.to] > tree_.levels[sw]});
}

void SenderRouter::count_routes(Column column) {
  for (std::size_t i = joined_.size(); i-- > 1;) {
    const SwitchId sw = joined_[i];
    const State& state = state_[sw];
    if (state.routes > 0) last_passed_[sw] = now_;
    column[raw(sw)] = state.port;
    const std::int32_t routes = state.routes + hosts_[sw];
    if (routes == 0 || state.on_main_path) continue;
    state_[state.next].routes += routes;
    Use& use = use_[state.cable];
    (state.climbs ? use.upward : use.astray) += routes;
    if (state.climbs) use.last = now_;
  }
}

}  // namespace osmlash
