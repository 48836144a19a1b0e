#include "routing/schedule/write_order.h"

#include <algorithm>
#include <array>
#include <utility>

namespace osmlash {
namespace {

// The mixes of one destination's entries while a batch is in flight.
class Mixes {
 public:
  Mixes(const SwitchGraph& graph, const Layering& layering, const WriteRules& rules)
      : graph_(graph),
        rules_(rules),
        now_(graph, layering),
        flying_(graph.switches.size(), no_link),
        is_inactive_(rules.inactive.empty() ? 0 : graph.links.size()) {
    for (const LinkId link : rules.inactive) is_inactive_[link] = 1;
  }

  // Adds the destination's writes to as many batches as they need.
  bool try_order(const DestinationLid& to, std::span<const PortNumber> from,
                 std::span<const PortNumber> goal, std::vector<Batch>& batches) {
    to_ = to;
    goal_ = goal;
    column_.assign(from.begin(), from.end());
    rounds_.clear();
    find_waiting();
    advance();
    const bool arrived = waiting_.empty() || (rounds_.size() < rules_.max_batches &&
                                              rules_.makes_way && try_making_way());
    batches.resize(std::max(batches.size(), rounds_.size()));
    for (std::size_t round = 0; round < rounds_.size(); ++round) {
      batches[round].insert(batches[round].end(), rounds_[round].begin(), rounds_[round].end());
    }
    return arrived;
  }

 private:
  void look() { now_.read(to_, column_); }

  void find_waiting() {
    waiting_.clear();
    for_each_difference(column_, goal_, [&](SwitchId sw) { waiting_.push_back(sw); });
  }

  bool try_land(Batch writes) {
    if (writes.empty()) return false;
    for (const EntryWrite& write : writes) {
      column_[raw(write.at)] = write.port;
      flying_[write.at] = no_link;
    }
    rounds_.push_back(std::move(writes));
    return true;
  }

  void advance() {
    while (!waiting_.empty() && rounds_.size() < rules_.max_batches && try_land(next_writes())) {
    }
  }

  Batch next_writes() {
    const bool all_fit = rules_.admits_goal && only_lacks_entries(graph_, column_, goal_);
    if (!all_fit) look();
    Batch writes;
    std::erase_if(waiting_, [&](SwitchId sw) {
      if (!all_fit && !(may_move(sw) && try_launch(sw, via_of(graph_, sw, goal_[raw(sw)]))))
        return false;
      writes.push_back({sw, to_.lid, goal_[raw(sw)]});
      return true;
    });
    if (!writes.empty()) return writes;
    // Entries that lead nowhere can stand in each other's way, and nothing needs them.
    for (const SwitchId sw : waiting_) {
      if (!now_.arrives(sw) && now_.via[sw] != no_link) writes.push_back({sw, to_.lid, no_port});
    }
    return writes;
  }

  // With several layers, a switch can be kept from its new link by the packets of those behind it.
  // Each turn of this loop gives one more switch its whole new route. It goes all the way or not at
  // all.
  bool try_making_way() {
    const std::size_t rounds = rounds_.size();
    Attempt attempt(rules_.turns.journal);
    while (!waiting_.empty()) {
      const std::vector<SwitchId> blocked = waiting_;
      if (std::ranges::none_of(blocked,
                               [&](SwitchId sw) { return is_next(sw) && try_clear(sw); })) {
        rounds_.resize(rounds);
        return false;
      }
      find_waiting();
      advance();
    }
    return attempt.ends(true);
  }

  // Whether all other switches on its new route have their new entries.
  bool is_next(SwitchId sw) const {
    for (LinkId via; (via = via_of(graph_, sw, goal_[raw(sw)])) != no_link;) {
      sw = graph_.links[via].from;
      if (column_[raw(sw)] != goal_[raw(sw)]) return false;
    }
    return true;
  }

  // Sends the switches behind this one other ways, until it can move. Undoes that if it cannot.
  bool try_clear(SwitchId blocked) {
    const std::size_t rounds = rounds_.size();
    std::vector<PortNumber> before = column_;
    Attempt attempt(rules_.turns.journal);
    do {
      look();
      if (try_launch(blocked, via_of(graph_, blocked, goal_[raw(blocked)])))
        return attempt.ends(try_land({{blocked, to_.lid, goal_[raw(blocked)]}}));
    } while (try_land(steps_aside(blocked)));
    rounds_.resize(rounds);
    column_ = std::move(before);
    return false;
  }

  Batch steps_aside(SwitchId blocked) {
    IdVector<SwitchId, std::uint8_t> is_behind(flying_.size());
    std::vector<SwitchId> behind{blocked};
    for (std::size_t i = 0; i < behind.size(); ++i) {
      is_behind[behind[i]] = 1;
      for (const LinkId out : graph_.links_from(behind[i])) {
        const SwitchId child = graph_.links[out].to;
        if (now_.via[child] == out && child != blocked) behind.push_back(child);
      }
    }
    Batch writes;
    for (const SwitchId sw : std::span(behind).subspan(1)) {
      for (const LinkId out : graph_.links_from(sw)) {
        const Link& link = graph_.links[out];
        if (is_behind[link.to] != 0 || !now_.arrives(link.to) || !try_launch(sw, link.reverse))
          continue;
        writes.push_back({sw, to_.lid, link.from_port});
        break;
      }
    }
    std::ranges::sort(writes, {}, &EntryWrite::at);
    return writes;
  }

  bool may_move(SwitchId sw) const {
    return is_inactive_.empty() || now_.via[sw] == no_link || is_inactive_[now_.via[sw]] != 0;
  }

  std::array<LinkId, 2> links_of(SwitchId sw) const { return {now_.via[sw], flying_[sw]}; }

  bool fits(LinkId inner, SwitchId outer, LinkId outer_via) const {
    if (graph_.links[inner].from == outer) return false;
    return now_.bound(outer) == 0 || rules_.turns.admits(inner, outer_via, now_.bound(outer));
  }

  bool try_launch(SwitchId sw, LinkId via) {
    if (via == no_link) return sw == to_.root || now_.try_end_route(sw);
    const SwitchId parent = graph_.links[via].from;
    if (now_.arrives(sw) && !now_.arrives(parent)) return false;
    if (rules_.admits_cycles && may_lead(parent, sw)) return false;
    Attempt attempt(rules_.turns.journal);
    for (const LinkId out : now_.transit[sw] != 0 ? graph_.links_from(sw) : IdRange<LinkId>(0, 0)) {
      const SwitchId child = graph_.links[out].to;
      if ((now_.via[child] == out || flying_[child] == out) && !fits(via, child, out)) return false;
    }
    flying_[sw] = via;
    undo_.clear();
    if (attempt.ends(try_send(sw, via))) return true;
    flying_[sw] = no_link;
    for (; !undo_.empty(); undo_.pop_back()) now_.transit[undo_.back().first] = undo_.back().second;
    return false;
  }

  // Follows the switch's packets for as long as they bring a layer to a switch that lacked it.
  bool try_send(SwitchId first, LinkId first_via) {
    for (open_ = {{first, first_via}}; !open_.empty();) {
      const auto [sw, via] = open_.back();
      open_.pop_back();
      const SwitchId parent = graph_.links[via].from;
      const auto carried = static_cast<LayerSet>(now_.transit[parent] | now_.leaving(sw));
      for (const LinkId inner : links_of(parent)) {
        if (inner == no_link) continue;
        if (!fits(inner, sw, via)) return false;
        if (carried != now_.transit[parent]) open_.emplace_back(parent, inner);
      }
      undo_.emplace_back(parent, std::exchange(now_.transit[parent], carried));
    }
    return true;
  }

  bool may_lead(SwitchId from, SwitchId to) const {
    std::vector<SwitchId> reached{from};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const LinkId via : links_of(reached[i])) {
        if (via == no_link) continue;
        const SwitchId next = graph_.links[via].from;
        if (next == to) return true;
        if (std::ranges::find(reached, next) == reached.end()) reached.push_back(next);
      }
    }
    return false;
  }

  const SwitchGraph& graph_;
  const WriteRules& rules_;
  Entries now_;
  IdVector<SwitchId, LinkId> flying_;
  IdVector<LinkId, std::uint8_t> is_inactive_;  // empty if none is
  DestinationLid to_{};
  std::span<const PortNumber> goal_;
  std::vector<PortNumber> column_;
  std::vector<Batch> rounds_;
  std::vector<SwitchId> waiting_;
  std::vector<std::pair<SwitchId, LayerSet>> undo_;
  std::vector<std::pair<SwitchId, LinkId>> open_;
};

}  // namespace

OrderedBatches order_writes(const SwitchGraph& graph, const Layering& layering,
                            const WriteRules& rules, std::span<const DestinationLid> destinations,
                            const ForwardingTables& from, const ForwardingTables& to) {
  OrderedBatches result;
  Mixes mixes(graph, layering, rules);
  for (const DestinationLid& one : destinations) {
    if (!mixes.try_order(one, from.toward(one.lid), to.toward(one.lid), result.batches))
      result.stuck.push_back(one);
  }
  return result;
}

}  // namespace osmlash
