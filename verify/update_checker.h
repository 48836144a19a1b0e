// Judges a change of forwarding tables under running traffic. Batches are sent one after another,
// and while one is in flight, any subset of its writes may have landed. Each subset is a mix.
#pragma once

#include <span>

#include "fabric/batch.h"
#include "verify/checker.h"

namespace osmlash {

struct EntryAt {
  Lid lid{};
  SwitchId at{};
  auto operator<=>(const EntryAt&) const = default;
};

struct UpdateVerdict {
  std::optional<std::size_t> unsafe_batch;  // the first, counted from 0

  // Why. Only the first of these that applies is given, with the lowest LID.
  std::optional<EntryAt> forwarding_loop;  // in some mix, packets come back to this switch
  std::optional<EntryAt> stranded;  // this switch delivered before the batch, but not in some mix
  std::vector<LoopStep> loop;       // among the dependencies of all mixes; it names no packets

  bool sound() const { return !unsafe_batch; }
};

// `during` has the forwarding tables from before the first batch, whatever their entries are, and
// the SL2VL tables, path SLs and multicast trees that hold throughout. A packet's dependencies
// count even if it is discarded later. A loop that is there already makes the first batch unsafe;
// without batches nothing is. Only LIDs of endpoints count, and SL2VL drops are left to check().
//
// `afterwards` saves following the LIDs that no batch writes. It is check()'s for the tables after
// the last batch, with the same SL2VL tables and path SLs, and at least these multicast trees.
//
// The verdict is the same for any number of threads. Throws std::invalid_argument if the tables or
// the writes do not belong to the graph, or a batch is unsorted or writes an entry twice.
UpdateVerdict check_update(const Fabric& fabric, const SwitchGraph& graph, const Tables& during,
                           std::span<const Batch> batches, const Traffic& traffic,
                           unsigned threads = 1, const Proof* afterwards = nullptr);

// Printable lines, which count batches from 1. None if it is sound.
std::vector<std::string> describe(const Fabric& fabric, const SwitchGraph& graph,
                                  const UpdateVerdict& verdict);

}  // namespace osmlash
