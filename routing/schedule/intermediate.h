// An intermediate routing stands between two that have no channel order in common. Its turns close
// no cycle with those of the one, and none with those of the other.
#pragma once

#include "routing/schedule/partial_schedule.h"

namespace osmlash {

struct Intermediate {
  ForwardingTables tables;
  std::size_t moved = 0;  // LIDs
  std::size_t left = 0;   // LIDs that still clash
};

enum class Moving : std::uint8_t { AllOrNone, AsManyAsCan };

// Moves few entries of each of these LIDs, so that all its turns are admitted and every switch that
// delivers still does. A LID for which that fails keeps its entries. None fails if `tree` spans the
// graph and its turns are admitted in every layer. It may also be a forest.
Intermediate build_intermediate(const PartialSchedule& schedule, const Layering& layering,
                                std::span<const DestinationLid> lids, const TurnRule& rule,
                                const EscapeTree& tree, Moving moving);

// Those that have a turn which is not admitted.
std::vector<DestinationLid> clashing(const SwitchGraph& graph, const Layering& layering,
                                     const ForwardingTables& tables,
                                     std::span<const DestinationLid> among, const TurnRule& rule,
                                     std::size_t enough = SIZE_MAX);

}  // namespace osmlash
