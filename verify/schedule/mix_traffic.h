// Lets traffic flow through all mixes of one step's forwarding entries, under one set of SL2VL
// tables and path SLs.
#pragma once

#include <set>

#include "verify/schedule/entry_state.h"
#include "verify/workers.h"

namespace osmlash::verify {

// What a step does beside writing entries.
struct Moment {
  std::span<const MulticastTree> multicast;
  std::span<const LinkId> inactive;
  bool activates = false;
};

struct EntryFaults {
  std::set<Lid> circling;  // from some switch that had no such fate before
  std::set<Lid> stranded;
};

class MixTraffic {
 public:
  MixTraffic(const RoutedFabric& goal, Sl2VlTables sl2vl, PathSls sls, const Traffic& traffic,
             unsigned threads);

  DependencyGraph graph_with(std::span<const std::uint64_t> known = {}) const {
    return {subnet_.graph, subnet_.channels, known};
  }
  template <class Select>
  std::vector<Destination> destinations(Select select) const {
    std::vector<Destination> chosen;
    std::ranges::copy_if(subnet_.destinations, std::back_inserter(chosen),
                         [&](const Destination& to) { return select(to.lid); });
    return chosen;
  }

  void send_multicast(const Moment& moment, DependencyGraph& dependencies);
  // Along the entries from before the step.
  void send_before(const EntryState& entries, std::span<const Destination> destinations,
                   std::span<const LinkId> inactive, DependencyGraph& dependencies);
  void send_mixed(const EntryState& entries, std::span<const Destination> destinations,
                  const Moment& moment, DependencyGraph& dependencies, EntryFaults& faults);

 private:
  EntryFaults load_mixes(RouteBlock& routes, const EntryState& entries,
                         std::span<const Destination> block, const Moment& moment) const;

  const Tables tables_;
  const Traffic traffic_;
  const Subnet subnet_;
  Workers workers_;
  const LidsBySwitch nobody_;
};

}  // namespace osmlash::verify
