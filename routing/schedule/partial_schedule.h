// The forwarding tables on their way from those in force to a goal, and the steps that have led
// there.
#pragma once

#include "fabric/schedule.h"
#include "routing/schedule/write_order.h"

namespace osmlash {

class PartialSchedule {
 public:
  // `avoided` links take no route but the goal's.
  PartialSchedule(const SwitchGraph& routed, ForwardingTables in_force,
                  std::span<const LinkId> inactive, std::vector<LinkId> avoided = {});

  // To come back to, for as long as the steps so far stay.
  struct Checkpoint {
    ForwardingTables tables;
    std::span<const LinkId> inactive;
    std::size_t step_count;
  };
  Checkpoint checkpoint() const { return {now_.shared(), inactive_, steps.size()}; }
  void roll_back(const Checkpoint& point);

  const ForwardingTables& now() const { return now_; }
  std::span<const DestinationLid> destinations() const { return destinations_; }
  std::vector<DestinationLid> differing_from(const ForwardingTables& tables) const;
  std::span<const LinkId> avoided() const { return avoided_; }
  std::span<const LinkId> inactive() const { return inactive_; }

  // Goes as far as the rules allow, on active cables. Returns the LIDs that fall short.
  std::vector<DestinationLid> move(const Layering& layering, const WriteRules& rules,
                                   const ForwardingTables& to);
  // The same, but the cables become active once the entries that were blank have been written.
  // The rule admits all turns of `to`.
  std::vector<DestinationLid> activate_and_move(const Layering& layering, const TurnRule& rule,
                                                const ForwardingTables& to);
  void activate();
  // Blanks the entries that lead to another switch, but not to their LID. False if there are none.
  bool clear_dead_entries(const Layering& layering);
  // Blanks the entries of these LIDs that differ from those tables.
  void withdraw(std::span<const DestinationLid> lids, const ForwardingTables& to);
  // Goes to `origin`, from which these batches lead here. Both ways have the same mixes.
  void take_reversed(const Schedule& way_back, ForwardingTables origin);

  const SwitchGraph& graph;
  Schedule steps;

 private:
  void take(Batch batch);

  ForwardingTables now_;
  std::vector<DestinationLid> destinations_;
  std::span<const LinkId> inactive_;
  std::vector<LinkId> avoided_;
};

}  // namespace osmlash
