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
  bool try_order(const Addressee& to, std::span<const PortNumber> from,
                 std::span<const PortNumber> goal, std::vector<Batch>& batches) {
    column_.assign(from.begin(), from.end());
    waiting_.clear();
    for (const SwitchId sw : flying_.ids()) {
      if (from[raw(sw)] != goal[raw(sw)]) waiting_.push_back(sw);
    }
    for (std::size_t round = 0; !waiting_.empty(); ++round) {
      if (round > 0 && !is_inactive_.empty()) return false;
      const Batch writes = next_writes(to, goal);
      if (writes.empty()) return false;
      if (round == batches.size()) batches.emplace_back();
      batches[round].insert(batches[round].end(), writes.begin(), writes.end());
      for (const EntryWrite& write : writes) {
        column_[raw(write.at)] = write.port;
        flying_[write.at] = no_link;
      }
    }
    return true;
  }

 private:
  Batch next_writes(const Addressee& to, std::span<const PortNumber> goal) {
    now_.read(to.root, column_);
    now_.find_arriving(column_[raw(to.root)] == to.port);
    Batch writes;
    std::erase_if(waiting_, [&](SwitchId sw) {
      if (!may_move(sw) || !try_launch(sw, via_of(graph_, sw, goal[raw(sw)]))) return false;
      writes.push_back({sw, to.lid, goal[raw(sw)]});
      return true;
    });
    if (!writes.empty()) return writes;
    // Entries that lead nowhere can stand in each other's way, and nothing needs them.
    for (const SwitchId sw : waiting_) {
      if (now_.arrives[sw] == 0 && now_.via[sw] != no_link) writes.push_back({sw, to.lid, no_port});
    }
    return writes;
  }

  bool may_move(SwitchId sw) const {
    return is_inactive_.empty() || now_.via[sw] == no_link || is_inactive_[now_.via[sw]] != 0;
  }

  std::array<LinkId, 2> links_of(SwitchId sw) const { return {now_.via[sw], flying_[sw]}; }

  bool fits(LinkId inner, SwitchId outer, LinkId outer_via) const {
    if (graph_.links[inner].from == outer) return false;
    return now_.bound(outer) == 0 || rules_.admit(inner, outer_via, now_.bound(outer));
  }

  bool try_launch(SwitchId sw, LinkId via) {
    if (via == no_link) return true;
    const SwitchId parent = graph_.links[via].from;
    if (now_.arrives[sw] != 0 && now_.arrives[parent] == 0) return false;
    if (rules_.admits_cycles && may_lead(parent, sw)) return false;
    for (const LinkId out : now_.transit[sw] != 0 ? graph_.links_from(sw) : IdRange<LinkId>(0, 0)) {
      const SwitchId child = graph_.links[out].to;
      if ((now_.via[child] == out || flying_[child] == out) && !fits(via, child, out)) return false;
    }
    flying_[sw] = via;
    undo_.clear();
    if (try_send(sw, via)) return true;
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
  std::vector<PortNumber> column_;
  std::vector<SwitchId> waiting_;
  std::vector<std::pair<SwitchId, LayerSet>> undo_;
  std::vector<std::pair<SwitchId, LinkId>> open_;
};

}  // namespace

OrderedBatches order_writes(const SwitchGraph& graph, const Layering& layering,
                            const WriteRules& rules, std::span<const Addressee> addressees,
                            const ForwardingTables& from, const ForwardingTables& to) {
  OrderedBatches result;
  Mixes mixes(graph, layering, rules);
  for (const Addressee& one : addressees) {
    if (!mixes.try_order(one, from.toward(one.lid), to.toward(one.lid), result.batches))
      result.stuck.push_back(one);
  }
  return result;
}

}  // namespace osmlash
