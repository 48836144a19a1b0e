#include "routing/trees/senders.h"

#include <algorithm>
#include <limits>

#include "routing/model/network.h"

namespace osmlash {

SenderRouter::SenderRouter(const FatTree& tree)
    : tree_(tree), window_(tree.levels.size()), uplink_time_(tree.levels.size()) {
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

    auto flows = static_cast<float>(hosts_[sw]);
    float speed = 0;
    for (const FatTree::Step& step : tree.below(sw))
      flows += uplink_time_[step.to] / tree.slowness[step.cable];
    for (const FatTree::Step& step : tree.above(sw)) speed += 1 / tree.slowness[step.cable];
    if (speed > 0) uplink_time_[sw] = flows / speed;
  }
}

void SenderRouter::start(const MainPaths& main_paths) {
  main_paths_ = &main_paths;
  use_.assign(tree_.slowness.size(), {});
  for (const FatTree::Step& step : tree_.down_steps) {
    use_[step.cable].allowance = tuning::uplink_tolerance *
                                 std::max(main_paths.capacity, uplink_time_[step.to]) /
                                 tree_.slowness[step.cable];
  }
  state_.assign(hosts_.size(), {});
  last_passed_.assign(hosts_.size(), 0);
  now_ = 0;
}

void SenderRouter::route(SwitchId destination, std::span<const FatTree::Step> main_path,
                         const NeighbourLeaves& neighbours, Column column) {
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
    if (!has_joined(sw) && hops_[raw(sw)] != UpDownHops::none) stray(sw, neighbours);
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
      const Use& use = use_[step.cable];
      if (static_cast<float>(use.upward) >
          use.allowance * static_cast<float>(now_) + window_[step.to])
        continue;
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
inline float SenderRouter::climb_cost(SwitchId from, CableId cable) const {
  const Use& use = use_[cable];
  const float same_step =
      positive_part(1 - static_cast<float>(now_ - use.last) / (window_[from] + 1));
  const auto upward = static_cast<float>(use.upward);
  const float at_random = upward / static_cast<float>(now_);
  // The first few destinations tell little about a cable's load.
  const float load = upward / (static_cast<float>(now_) + window_[from] / 3);
  return (tuning::idle_cable_cost + same_step + at_random) * tree_.slowness[cable] +
         overload_cost(cable, load);
}

inline float SenderRouter::descent_cost(CableId cable) const {
  const float load =
      static_cast<float>(main_paths_->destinations[cable]) +
      static_cast<float>(use_[cable].astray) / static_cast<float>(tree_.graph->host_count);
  return (tuning::idle_cable_cost + load) * tree_.slowness[cable] + overload_cost(cable, load);
}

inline float SenderRouter::overload_cost(CableId cable, float load) const {
  return tuning::overload_cost *
         positive_part(load * tree_.slowness[cable] / main_paths_->capacity - 1);
}

float SenderRouter::cost_from(SwitchId sw) const {
  float cost = 0;
  for (; sw != destination_ && !state_[sw].on_main_path; sw = state_[sw].next) {
    cost += state_[sw].climbs ? climb_cost(sw, state_[sw].cable) : descent_cost(state_[sw].cable);
  }
  return cost;
}

// Of the steps to switches that have not joined, it follows only the cheapest, or the few cheapest
// where they are the last ones up.
SenderRouter::Way SenderRouter::cheapest_way(SwitchId sw) const {
  constexpr Way no_way{std::numeric_limits<float>::infinity(), nullptr};
  const bool climbs = !tree_.is_above(sw, destination_);
  Way best = no_way;
  const bool turns_next = hops_[raw(sw)] == tree_.levels[sw] + 2 - tree_.levels[destination_];
  std::array<Way, tuning::ways_tried> room;
  room.fill(no_way);
  const std::span<Way> open = std::span(room).first(turns_next ? room.size() : 1);
  for (const FatTree::Step& step : climbs ? tree_.above(sw) : tree_.below(sw)) {
    if (hops_[raw(step.to)] >= hops_[raw(sw)]) continue;
    Way way{climbs ? climb_cost(sw, step.cable) : descent_cost(step.cable), &step};
    if (climbs && tree_.plane[step.to] == preferred_plane_) way.cost -= tuning::neighbour_credit;
    if (way.cost >= best.cost) continue;
    if (has_joined(step.to)) {
      way.cost += cost_from(step.to);
      if (way.cost < best.cost) best = way;
      continue;
    }
    if (way.cost >= open.back().cost) continue;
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

// The way down is counted at once, so that the destination's next sender may take another.
void SenderRouter::stray(SwitchId sender, const NeighbourLeaves& neighbours) {
  const auto* const neighbour = std::ranges::find(neighbours, sender, &NeighbourLeaf::leaf);
  preferred_plane_ = neighbour == neighbours.end() ? no_switch : neighbour->plane;
  take_cheapest_way(sender);
  for (SwitchId sw = sender; sw != destination_ && !state_[sw].on_main_path; sw = state_[sw].next) {
    if (!state_[sw].climbs) use_[state_[sw].cable].astray += hosts_[sender];
  }
}

void SenderRouter::count_routes(Column column) {
  for (std::size_t i = joined_.size(); i-- > 1;) {
    const SwitchId sw = joined_[i];
    const State& state = state_[sw];
    if (state.routes > 0) last_passed_[sw] = now_;
    column[raw(sw)] = state.port;
    const std::int32_t routes = state.routes + hosts_[sw];
    if (routes == 0) continue;
    state_[state.next].routes += routes;
    if (!state.climbs) continue;
    use_[state.cable].upward += routes;
    use_[state.cable].last = now_;
  }
}

void SenderRouter::count_pairs(IdVector<CableId, CablePairs>& pairs) const {
  for (const SwitchId sw : std::span(joined_).subspan(1)) {
    const State& state = state_[sw];
    CablePairs& on_cable = pairs[state.cable];
    (state.climbs ? on_cable.upward : on_cable.downward) += state.routes + hosts_[sw];
  }
}

}  // namespace osmlash
