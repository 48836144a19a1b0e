// The forwarding entries before and after one step of a schedule. Only the columns that a batch
// writes are copied.
#pragma once

#include "fabric/schedule.h"

namespace osmlash::verify {

class EntryState {
 public:
  // Keeps pointers into all tables that it is shown.
  EntryState(const SwitchGraph& graph, const TablesInForce& in_force, const ForwardingTables& goal);

  // Each begins a step. Throws std::invalid_argument if the writes do not suit the graph.
  void write(const Batch& batch);
  void write(const ForwardingTables& tables);
  // Ends it.
  void land();

  std::span<const PortNumber> before(Lid lid) const { return {of_[lid].before, switch_count_}; }
  std::span<const PortNumber> after(Lid lid) const { return {of_[lid].after, switch_count_}; }
  bool is_written(Lid lid) const { return of_[lid].before != of_[lid].after; }
  // Whether every mix is the goal's column with some entries blank, and the step blanks none.
  bool is_within_goal(Lid lid) const { return of_[lid].within_goal; }
  bool is_within_goal() const {
    return std::ranges::all_of(lids_, [&](Lid lid) { return is_within_goal(lid); });
  }
  bool is_blank() const;
  bool equals_goal() const;

 private:
  struct Column {
    const PortNumber* before = nullptr;  // null for a LID that is nobody's
    const PortNumber* after = nullptr;
    bool within_goal = false;
    std::vector<PortNumber> own_before;
    std::vector<PortNumber> own_after;
  };

  void write_entry(Lid lid, SwitchId sw, PortNumber port);
  void compare_with_goal(Lid lid);

  const ForwardingTables& goal_;
  std::size_t switch_count_;
  std::vector<Lid> lids_;
  IdVector<Lid, Column> of_;
};

}  // namespace osmlash::verify
