#include "routing/schedule/write_order.h"

#include <algorithm>
#include <array>
#include <utility>

#include "routing/schedule/entries.h"

namespace osmlash {
namespace {

// The mixes of one destination's entries while a batch is in flight.
class Mixes {
 public:
  Mixes(const SwitchGraph& graph, const Layering& layering, const ChannelOrder& order)
      : graph_(graph), order_(order), now_(graph, layering), flying_(graph.switches.size()) {}

  // Adds the destination's writes to as many batches as they need.
  bool try_order(const Destination& destination, std::span<const PortNumber> from,
                 std::span<const PortNumber> to, std::vector<Batch>& batches) {
    column_.assign(from.begin(), from.end());
    waiting_.clear();
    for (const SwitchId sw : flying_.ids()) {
      if (from[raw(sw)] != to[raw(sw)]) waiting_.push_back(sw);
    }
    for (std::size_t round = 0; !waiting_.empty(); ++round) {
      now_.read(destination.root, column_);
      now_.find_arriving(column_[raw(destination.root)] == to[raw(destination.root)]);
      std::ranges::fill(flying_, no_link);
      if (round == batches.size()) batches.emplace_back();
      Batch& batch = batches[round];
      const std::size_t first = batch.size();
      std::erase_if(waiting_, [&](SwitchId sw) {
        if (!try_launch(sw, via_of(graph_, sw, to[raw(sw)]))) return false;
        batch.push_back({sw, destination.lid, to[raw(sw)]});
        return true;
      });
      // Entries that lead nowhere can stand in each other's way, and nothing needs them.
      for (const SwitchId sw :
           std::span(waiting_).first(batch.size() == first ? waiting_.size() : 0)) {
        if (now_.arrives[sw] == 0 && now_.via[sw] != no_link) {
          batch.push_back({sw, destination.lid, no_port});
        }
      }
      if (batch.size() == first) return false;
      for (const EntryWrite& write : std::span(batch).subspan(first)) {
        column_[raw(write.at)] = write.port;
      }
    }
    return true;
  }

 private:
  std::array<LinkId, 2> links_of(SwitchId sw) const { return {now_.via[sw], flying_[sw]}; }

  bool fits(LinkId inner, SwitchId outer, LinkId outer_via) const {
    return (now_.bound(outer) & ~ascending_layers(order_, inner, outer_via)) == 0;
  }

  bool try_launch(SwitchId sw, LinkId via) {
    if (via == no_link) return true;
    if (now_.arrives[sw] != 0 && now_.arrives[graph_.links[via].from] == 0) return false;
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

  const SwitchGraph& graph_;
  const ChannelOrder& order_;
  Entries now_;
  IdVector<SwitchId, LinkId> flying_;
  std::vector<PortNumber> column_;
  std::vector<SwitchId> waiting_;
  std::vector<std::pair<SwitchId, LayerSet>> undo_;
  std::vector<std::pair<SwitchId, LinkId>> open_;
};

}  // namespace

std::optional<std::vector<Batch>> order_writes(const SwitchGraph& graph, const Layering& layering,
                                               const ChannelOrder& order,
                                               std::span<const Destination> destinations,
                                               const ForwardingTables& from,
                                               const ForwardingTables& to) {
  std::vector<Batch> batches;
  Mixes mixes(graph, layering, order);
  for (const Destination& destination : destinations) {
    const Lid lid = destination.lid;
    if (!mixes.try_order(destination, from.toward(lid), to.toward(lid), batches))
      return std::nullopt;
  }
  return batches;
}

}  // namespace osmlash
