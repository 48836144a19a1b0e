#include "verify/schedule/entry_state.h"

#include <stdexcept>
#include <utility>

namespace osmlash::verify {
namespace {

bool are_equal(std::span<const PortNumber> a, std::span<const PortNumber> b) {
  return a.data() == b.data() || std::memcmp(a.data(), b.data(), a.size()) == 0;
}

bool is_part_of(std::span<const PortNumber> part, std::span<const PortNumber> whole) {
  if (are_equal(part, whole)) return true;
  std::uint8_t differs = 0;
  for (std::size_t sw = 0; sw < part.size(); ++sw) {
    differs |=
        static_cast<std::uint8_t>((part[sw] != no_port ? 1 : 0) & (part[sw] != whole[sw] ? 1 : 0));
  }
  return differs == 0;
}

}  // namespace

EntryState::EntryState(const SwitchGraph& graph, const TablesInForce& in_force,
                       const ForwardingTables& goal)
    : goal_(goal), switch_count_(graph.switches.size()), of_(graph.lid_limit) {
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) {
      lids_.push_back(lid);
      // Later comparisons with the goal then need no look at the entries.
      const auto column = in_force.tables.forwarding.toward(lid);
      of_[lid].before = of_[lid].after =
          (are_equal(column, goal.toward(lid)) ? goal.toward(lid) : column).data();
      for (const SwitchId sw : in_force.unknown_forwarding) write_entry(lid, sw, no_port);
      compare_with_goal(lid);
    }
  }
  land();
}

void EntryState::write_entry(Lid lid, SwitchId sw, PortNumber port) {
  if (raw(lid) >= of_.size() || of_[lid].before == nullptr || after(lid)[raw(sw)] == port) return;
  Column& column = of_[lid];
  if (!is_written(lid)) {
    column.own_after.assign(column.before, column.before + switch_count_);
    column.after = column.own_after.data();
  }
  column.own_after[raw(sw)] = port;
}

void EntryState::write(const Batch& batch) {
  const EntryWrite* last = nullptr;
  for (const EntryWrite& write : batch) {
    if (raw(write.at) >= switch_count_ ||
        (last != nullptr && std::pair(write.lid, write.at) <= std::pair(last->lid, last->at))) {
      throw std::invalid_argument("a batch is out of order, or does not belong to this fabric");
    }
    last = &write;
    write_entry(write.lid, write.at, write.port);
  }
  for (const Lid lid : lids_) {
    if (is_written(lid)) compare_with_goal(lid);
  }
}

void EntryState::write(const ForwardingTables& tables) {
  if (switch_count_ > 0 &&
      (tables.lid_limit() < of_.size() || tables.toward(Lid{0}).size() != switch_count_)) {
    throw std::invalid_argument("the forwarding tables do not belong to this fabric");
  }
  for (const Lid lid : lids_) {
    if (are_equal(before(lid), tables.toward(lid))) continue;
    of_[lid].after = tables.toward(lid).data();
    compare_with_goal(lid);
  }
}

void EntryState::land() {
  for (const Lid lid : lids_) {
    if (!is_written(lid)) continue;
    Column& column = of_[lid];
    column.before = column.after;
    column.own_before = std::exchange(column.own_after, {});
    compare_with_goal(lid);
  }
}

void EntryState::compare_with_goal(Lid lid) {
  of_[lid].within_goal =
      is_part_of(after(lid), goal_.toward(lid)) && is_part_of(before(lid), after(lid));
}

bool EntryState::is_blank() const {
  return std::ranges::all_of(lids_, [&](Lid lid) {
    return std::ranges::all_of(before(lid), [](PortNumber port) { return port == no_port; });
  });
}

bool EntryState::equals_goal() const {
  return std::ranges::all_of(lids_,
                             [&](Lid lid) { return are_equal(before(lid), goal_.toward(lid)); });
}

}  // namespace osmlash::verify
