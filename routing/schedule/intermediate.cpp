// Grows the sink tree again from its root. A switch keeps its link if that is admitted, and else
// takes the shortest way that is. One that finds none is pinned to the escape tree, with all
// switches on its way, and the tree is grown again. Pins only accumulate, so this ends.
#include "routing/schedule/intermediate.h"

#include <algorithm>

namespace osmlash {
namespace {

// After this many single pins, all switches that are left are pinned at once.
constexpr std::size_t careful_pins = 4;

class IntermediateBuilder {
 public:
  IntermediateBuilder(const PartialSchedule& schedule, const Layering& layering,
                      const TurnRule& rule, const EscapeTree& tree)
      : graph_(schedule.graph),
        layering_(layering),
        rule_(rule),
        tree_(tree),
        is_closed_(graph_.links.size()),
        old_(graph_, layering),
        escape_(graph_) {
    for (const auto links : {schedule.avoided(), schedule.inactive()}) {
      for (const LinkId link : links) is_closed_[link] = 1;
    }
  }

  bool try_conform(const DestinationLid& to, std::span<PortNumber> column);

 private:
  bool try_grow(const DestinationLid& to);
  bool try_pin(SwitchId sw);
  bool try_attach_anywhere(SwitchId sw);
  bool try_attach(SwitchId sw, LinkId via, LayerSet transit);
  void keep_old_links();
  bool is_attached(SwitchId sw) const { return depth_[sw] != unreachable; }

  const SwitchGraph& graph_;
  const Layering& layering_;
  const TurnRule& rule_;
  const EscapeTree& tree_;
  IdVector<LinkId, std::uint8_t> is_closed_;
  Entries old_;
  SinkTree escape_;
  std::vector<SwitchId> pinned_;

  std::span<const Layer> layer_of_;
  IdVector<SwitchId, LinkId> via_;
  IdVector<SwitchId, LayerSet> transit_;
  IdVector<SwitchId, std::uint16_t> depth_;
  std::vector<SwitchId> fresh_;    // attached, but their old children have not been asked yet
  std::vector<SwitchId> missing_;  // they deliver, and are not attached
  std::vector<std::pair<std::uint32_t, LinkId>> candidates_;
  std::uint32_t choices_ = 0;
};

bool IntermediateBuilder::try_conform(const DestinationLid& to, std::span<PortNumber> column) {
  old_.read(to, column);
  layer_of_ = layering_.pair_layers.with(to.root);
  pinned_.clear();
  while (!try_grow(to)) {
    if (missing_.empty()) return false;
    if (pinned_.empty()) tree_.root_at(graph_, to.root, escape_);
    const std::size_t before = pinned_.size();
    for (const SwitchId sw : escape_.branches()) {
      if (is_attached(sw) || !old_.arrives(sw)) continue;
      pinned_.push_back(sw);
      if (before < careful_pins) break;
    }
    if (pinned_.size() == before) return false;
  }
  for (const SwitchId sw : via_.ids()) {
    if (via_[sw] == old_.via[sw]) continue;
    column[raw(sw)] = via_[sw] == no_link ? no_port : graph_.links[via_[sw]].to_port;
  }
  return true;
}

// Nothing is missing if it fails for a pin.
bool IntermediateBuilder::try_grow(const DestinationLid& to) {
  via_.assign(graph_.switches.size(), no_link);
  transit_.assign(via_.size(), 0);
  depth_.assign(via_.size(), unreachable);
  depth_[to.root] = 0;
  fresh_.assign(1, to.root);
  missing_.clear();
  Attempt attempt(rule_.journal);
  if (!std::ranges::all_of(pinned_, [&](SwitchId sw) { return try_pin(sw); })) return false;
  keep_old_links();
  for (const SwitchId sw : via_.ids()) {
    if (!is_attached(sw) && old_.arrives(sw)) missing_.push_back(sw);
  }
  const auto attach_those = [&](const auto& switches, auto select) {
    bool any = false;
    for (const SwitchId sw : switches) {
      if (is_attached(sw) || !select(sw) || !try_attach_anywhere(sw)) continue;
      keep_old_links();
      any = true;
    }
    return any;
  };
  const auto has_lost_link = [&](SwitchId sw) {
    return is_attached(graph_.links[old_.via[sw]].from);
  };
  const auto any = [](SwitchId) { return true; };
  while (!missing_.empty()) {
    if (!attach_those(missing_, has_lost_link) && !attach_those(missing_, any) &&
        !attach_those(via_.ids(), any)) {
      return false;
    }
    std::erase_if(missing_, [&](SwitchId sw) { return is_attached(sw); });
  }
  return attempt.ends(true);
}

bool IntermediateBuilder::try_pin(SwitchId sw) {
  std::vector<SwitchId> way;
  for (; !is_attached(sw); sw = escape_.parent[sw]) way.push_back(sw);
  return std::all_of(way.rbegin(), way.rend(), [&](SwitchId next) {
    return is_closed_[escape_.via[next]] == 0 && try_attach(next, escape_.via[next], 0);
  });
}

void IntermediateBuilder::keep_old_links() {
  while (!fresh_.empty()) {
    const SwitchId parent = fresh_.back();
    fresh_.pop_back();
    if (old_.transit[parent] == 0) continue;
    for (const LinkId link : graph_.links_from(parent)) {
      const SwitchId child = graph_.links[link].to;
      if (old_.via[child] == link && !is_attached(child) && old_.arrives(child))
        try_attach(child, link, old_.transit[child]);
    }
  }
}

// Equally short ways take turns, which spreads the load. One that also suits the switches behind
// this one comes first.
bool IntermediateBuilder::try_attach_anywhere(SwitchId sw) {
  candidates_.clear();
  const std::uint32_t count = graph_.switches[sw].link_count;
  ++choices_;
  for (const LinkId out : graph_.links_from(sw)) {
    const Link& link = graph_.links[out];
    if (!is_attached(link.to) || is_closed_[out] != 0) continue;
    const std::uint32_t place =
        link.reverse == old_.via[sw] ? 0 : 1 + (raw(out) + choices_) % count;
    candidates_.emplace_back(depth_[link.to] * (count + 1) + place, link.reverse);
  }
  std::ranges::sort(candidates_);
  const auto try_with = [&](LayerSet transit) {
    return std::ranges::any_of(candidates_, [&](const auto& candidate) {
      return try_attach(sw, candidate.second, transit);
    });
  };
  return try_with(old_.transit[sw]) || (old_.transit[sw] != 0 && try_with(0));
}

bool IntermediateBuilder::try_attach(SwitchId sw, LinkId via, LayerSet transit) {
  const LayerSet own = only(layer_of_[raw(sw)]);
  const auto leaving = static_cast<LayerSet>(transit | own);
  const SwitchId parent = graph_.links[via].from;
  auto bound = static_cast<LayerSet>(transit | layering_.scheme.bound_at_first_turn(own));
  Attempt attempt(rule_.journal);
  for (LinkId outer = via;;) {
    const SwitchId at = graph_.links[outer].from;
    if (via_[at] == no_link) break;
    if (bound != 0 && !rule_.admits(via_[at], outer, bound)) return false;
    bound = static_cast<LayerSet>(leaving & ~transit_[at]);
    if (bound == 0) break;
    outer = via_[at];
  }
  for (SwitchId at = parent; via_[at] != no_link && (leaving & ~transit_[at]) != 0;
       at = graph_.links[via_[at]].from) {
    transit_[at] |= leaving;
  }
  via_[sw] = via;
  transit_[sw] = transit;
  depth_[sw] = static_cast<std::uint16_t>(depth_[parent] + 1);
  fresh_.push_back(sw);
  return attempt.ends(true);
}

}  // namespace

Intermediate build_intermediate(const PartialSchedule& schedule, const Layering& layering,
                                std::span<const DestinationLid> lids, const TurnRule& rule,
                                const EscapeTree& tree, Moving moving) {
  IntermediateBuilder builder(schedule, layering, rule, tree);
  Intermediate between{schedule.now().shared()};
  for (const DestinationLid& to : lids) {
    ++(builder.try_conform(to, between.tables.toward(to.lid)) ? between.moved : between.left);
    if (between.left > 0 && moving == Moving::AllOrNone) break;
  }
  return between;
}

std::vector<DestinationLid> clashing(const SwitchGraph& graph, const Layering& layering,
                                     const ForwardingTables& tables,
                                     std::span<const DestinationLid> among, const TurnRule& rule,
                                     std::size_t enough) {
  Entries entries(graph, layering);
  std::vector<DestinationLid> found;
  for (const DestinationLid& to : among) {
    entries.read(to, tables.toward(to.lid));
    if (!entries.all_fit(std::cref(rule.admits))) found.push_back(to);
    if (found.size() == enough) break;
  }
  return found;
}

}  // namespace osmlash
