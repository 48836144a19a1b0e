// A bridge is tables between two routings that have no channel order in common. Its turns go with
// those of the one, and also with those of the other.
#pragma once

#include "routing/schedule/journey.h"

namespace osmlash {

struct Bridge {
  ForwardingTables tables;
  std::size_t moved = 0;  // LIDs
  std::size_t left = 0;   // LIDs that still clash
};

enum class Moving : std::uint8_t { AllOrNone, AsManyAsCan };

// Moves few entries of each of these LIDs, so that all its turns are admitted and every switch that
// delivers still does. A LID for which that fails keeps its entries. None fails if `tree` spans the
// graph and its turns are admitted in every layer. It may also be a forest.
Bridge build_bridge(const Journey& journey, const Layering& layering,
                    std::span<const Addressee> lids, const TurnRule& rule, const EscapeTree& tree,
                    Moving moving);

// Those that have a turn which is not admitted.
std::vector<Addressee> clashing(const SwitchGraph& graph, const Layering& layering,
                                const ForwardingTables& tables, std::span<const Addressee> among,
                                const TurnRule& rule, std::size_t enough = SIZE_MAX);

}  // namespace osmlash
