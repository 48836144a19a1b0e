// A link here points the way that its traffic goes.
#include "routing/trees/relief.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "routing/model/tuning.h"

namespace osmlash {
namespace {

// In the order of their relief. A flood's many flows can best avoid the others' links.
constexpr std::array relieved_patterns{Collective::Ring, Collective::Tree, Collective::Flood};
constexpr std::size_t flood = 2;
using FlowCounts = std::array<std::int32_t, relieved_patterns.size()>;
using PatternTimes = std::array<float, relieved_patterns.size()>;

// The time that the slow adapters take, which no route can beat.
float adapter_time(const SwitchGraph& graph, const RankGroup& group) {
  std::vector<std::uint32_t> rates;
  rates.reserve(group.size());
  for (const EndpointIndex rank : group.ranks) rates.push_back(graph.endpoints[rank].mbps);
  const auto slow =
      rates.begin() + static_cast<std::ptrdiff_t>(tuning::min_slow_adapters * group.size());
  std::ranges::nth_element(rates, slow);
  return *slow == 0 ? 1 : static_cast<float>(group.mbps) / static_cast<float>(*slow);
}

class Relief {
 public:
  Relief(const FatTree& tree, const TreeOrder& order, const Demand& demand,
         const IdVector<LinkId, std::int32_t>& pairs, ForwardingTables& forwarding)
      : tree_(tree),
        graph_(*tree.graph),
        root_(order.spanning.root),
        forwarding_(forwarding),
        on_link_(graph_.links.size()),
        through_(graph_.switches.size()) {
    for (std::size_t p = 0; p < groups_.size(); ++p) {
      groups_[p] = &*std::ranges::find(demand.groups, relieved_patterns[p], &RankGroup::pattern);
      flow_rates_[p] = static_cast<float>(groups_[p]->flow_rate());
    }
    const auto usual = static_cast<float>(groups_[flood]->mbps);
    for (const LinkId link : graph_.links.ids()) {
      const auto mbps = static_cast<float>(graph_.links[link].mbps);
      slowness_.push_back(mbps == 0 || usual == 0 ? 1 : usual / mbps);
      on_link_[link][flood] = pairs[link];
    }
    for (const SwitchId sw : graph_.switches.ids()) {
      if (graph_.switches[sw].host_count > 0) senders_.push_back(sw);
    }
    for (std::uint32_t rank = 0; rank < groups_[flood]->size(); ++rank) {
      if (!aim_at(rank)) continue;
      for (std::size_t p = 0; p < flood; ++p) {
        for_each_sender(p, [&](SwitchId from, std::int32_t flows) {
          for_each_link(from, [&](LinkId link) { on_link_[link][p] += flows; });
        });
      }
    }
  }

  void run() {
    const float floor = adapter_time(graph_, *groups_[flood]);
    const std::size_t work = tuning::least_relief_work +
                             tuning::relief_work_per_route * senders_.size() * graph_.host_count;
    for (std::size_t p = 0; p < groups_.size(); ++p) {
      most_work_ = work * (p + 1) / groups_.size();
      while (try_lower(p, floor)) {
      }
    }
  }

 private:
  struct Move {
    std::uint32_t rank;
    SwitchId at;
    PortNumber old_port;
  };

  float time_of(std::size_t p, LinkId link, std::int32_t more = 0) const {
    return static_cast<float>(on_link_[link][p] + more) * flow_rates_[p] * slowness_[link];
  }
  float longest_time(std::size_t p) const {
    float longest = 0;
    for (const LinkId link : graph_.links.ids()) longest = std::max(longest, time_of(p, link));
    return longest;
  }

  // A pattern is as slow as its busiest link, so all of those get lighter, or nothing moves.
  bool try_lower(std::size_t p, float floor) {
    constexpr float rounding = 1e-4F;
    for (std::size_t q = 0; q < limits_.size(); ++q) {
      // Where a flood loads all links alike, any move would upset the steps of an all-to-all.
      limits_[q] = std::max(longest_time(q), q == flood ? 0 : floor);
    }
    if (limits_[p] <= std::max(floor, p == flood ? tuning::tolerated_flood_time : 0) + rounding)
      return false;
    limits_[p] = std::max(floor, limits_[p] * (p == flood ? tuning::flood_relief : 1 - rounding));
    std::vector<LinkId> busy;
    for (const LinkId link : graph_.links.ids()) {
      if (time_of(p, link) > limits_[p]) busy.push_back(link);
    }
    const auto on_link_before = on_link_;
    const auto most_moves =
        p == flood ? graph_.host_count / tuning::hosts_per_flood_move : SIZE_MAX;
    moves_.clear();
    for (std::uint32_t rank = 0; rank < groups_[p]->size() && !busy.empty(); ++rank) {
      if (work_ > most_work_ || moves_.size() > most_moves) break;
      if (!aim_at(rank) || (p == flood && !takes_any(busy))) continue;
      const std::size_t moved = moves_.size();
      for_each_sender(p, [&](SwitchId from, std::int32_t) { lead_around(p, from); });
      if (moves_.size() > moved)
        std::erase_if(busy, [&](LinkId link) { return time_of(p, link) <= limits_[p]; });
    }
    if (busy.empty()) return true;
    on_link_ = on_link_before;
    for (; !moves_.empty(); moves_.pop_back()) {
      aim_at(moves_.back().rank);
      column_[raw(moves_.back().at)] = moves_.back().old_port;
    }
    return false;
  }

  // False for the few destinations whose routes may follow the escape tree, and must stay.
  bool aim_at(std::uint32_t rank) {
    const Endpoint& end = graph_.endpoints[groups_[flood]->ranks[rank]];
    rank_ = rank;
    destination_ = end.at;
    column_ = forwarding_.toward(end.base_lid);
    hops_ = tree_.hops.from(end.at);
    is_counted_ = false;
    return hops_[raw(root_)] != UpDownHops::none;
  }

  bool takes_any(std::span<const LinkId> links) {
    work_ += links.size() / 4;
    return std::ranges::any_of(links, [&](LinkId id) {
      return column_[raw(graph_.links[id].from)] == graph_.links[id].from_port;
    });
  }

  // Calls visit(switch, flows).
  template <class Visit>
  void for_each_sender(std::size_t p, Visit visit) const {
    const auto if_in_reach = [&](SwitchId from, std::uint32_t flows) {
      if (hops_[raw(from)] != UpDownHops::none) visit(from, static_cast<std::int32_t>(flows));
    };
    if (p == flood) {
      for (const SwitchId from : senders_) if_in_reach(from, graph_.switches[from].host_count);
    } else {
      groups_[p]->for_each_flow_to(rank_, [&](std::uint32_t sender, std::uint32_t) {
        if_in_reach(graph_.endpoints[groups_[p]->ranks[sender]].at, 1);
      });
    }
  }

  LinkId link_from(SwitchId sw) const { return graph_.link_at(sw, column_[raw(sw)]); }
  template <class Visit>
  void for_each_link(SwitchId sw, Visit visit) {
    for (; sw != destination_; ++work_) {
      const LinkId link = link_from(sw);
      visit(link);
      sw = graph_.links[link].to;
    }
  }

  void count_flows_through_switches() {
    if (std::exchange(is_counted_, true)) return;
    std::ranges::fill(through_, FlowCounts{});
    for (std::size_t p = 0; p < groups_.size(); ++p) {
      for_each_sender(p, [&](SwitchId from, std::int32_t flows) {
        for_each_link(from, [&](LinkId link) { through_[graph_.links[link].from][p] += flows; });
      });
    }
  }
  void add_along_route(SwitchId sw, FlowCounts flows, std::int32_t sign) {
    for_each_link(sw, [&](LinkId link) {
      for (std::size_t p = 0; p < flows.size(); ++p) {
        on_link_[link][p] += sign * flows[p];
        through_[graph_.links[link].from][p] += sign * flows[p];
      }
    });
  }

  // The nearer the sender a route is changed, the fewer flows move with it.
  void lead_around(std::size_t p, SwitchId sender) {
    for (SwitchId sw = sender;; sw = graph_.links[link_from(sw)].to) {
      bool is_held_up = false;
      for_each_link(sw, [&](LinkId link) { is_held_up |= time_of(p, link) > limits_[p]; });
      if (!is_held_up || try_move(sw)) return;
    }
  }

  bool try_move(SwitchId sw) {
    count_flows_through_switches();
    const FlowCounts flows = through_[sw];
    const PortNumber old_port = column_[raw(sw)];
    add_along_route(sw, flows, -1);
    std::pair best{std::numeric_limits<float>::infinity(), old_port};
    for (const FatTree::Step& step : tree_.onward(sw, destination_)) {
      if (hops_[raw(step.to)] >= hops_[raw(sw)]) continue;
      column_[raw(sw)] = step.port;
      float cost = 0;
      for_each_link(sw, [&](LinkId link) { cost += cost_of(link, flows); });
      if (cost < best.first) best = {cost, step.port};
    }
    column_[raw(sw)] = best.second;
    add_along_route(sw, flows, 1);
    if (best.second != old_port) moves_.push_back({rank_, sw, old_port});
    return best.second != old_port;
  }
  float cost_of(LinkId link, const FlowCounts& flows) const {
    float cost = 0;
    for (std::size_t p = 0; p < flows.size(); ++p) {
      if (flows[p] == 0) continue;
      const float time = time_of(p, link, flows[p]);
      if (time > limits_[p]) return std::numeric_limits<float>::infinity();
      cost += time * time;
    }
    return cost;
  }

  const FatTree& tree_;
  const SwitchGraph& graph_;
  SwitchId root_;  // of the escape tree
  ForwardingTables& forwarding_;
  std::array<const RankGroup*, relieved_patterns.size()> groups_{};
  PatternTimes flow_rates_{};
  IdVector<LinkId, float> slowness_;  // 1 at the rate of most adapters
  std::vector<SwitchId> senders_;
  IdVector<LinkId, FlowCounts> on_link_;
  PatternTimes limits_{};
  std::vector<Move> moves_;
  std::size_t work_ = 0;  // hops followed
  std::size_t most_work_ = 0;

  // Of the present destination.
  std::uint32_t rank_ = 0;
  SwitchId destination_{};
  std::span<PortNumber> column_;
  const std::uint8_t* hops_ = nullptr;
  bool is_counted_ = false;
  IdVector<SwitchId, FlowCounts> through_;
};

}  // namespace

void relieve_busiest_links(const FatTree& tree, const TreeOrder& order, const Demand& demand,
                           const IdVector<LinkId, std::int32_t>& pairs,
                           ForwardingTables& forwarding) {
  if (!demand.groups.empty()) Relief(tree, order, demand, pairs, forwarding).run();
}

}  // namespace osmlash
