// The routing of everything that the fabric is known to have, in sight or not. The tables in force
// follow from it and from what is down now, so they do not depend on the order of events.
#pragma once

#include <memory>
#include <mutex>

#include "engine/request.h"
#include "routing/passes/routing.h"
#include "routing/paths/link_loads.h"
#include "routing/repair/matching.h"

namespace osmlash {

struct RoutedGraph {
  SwitchGraph graph;
  Routing routing;
};

struct Baseline : RoutedGraph {
  std::shared_ptr<const Fabric> fabric;

  // Of the last full routing, or of the tables that were adopted in its place.
  struct Origin {
    unsigned max_vls = 0;
    Clients clients{};
    unsigned vl_budget = 1;
    double stretch = 1;
    bool adopted = false;
  } origin;
  // What has been added since.
  std::uint64_t added_hosts = 0;
  std::uint64_t added_links = 0;
  // The ports of `fabric` in the order in which they got their routes; empty if that is by name.
  std::vector<PortRef> ranks{};

  // What a repair starts from; null with several layers. The first call counts them.
  const LoadCounts* loads(unsigned threads) const;
  struct Counted {
    std::once_flag once;
    LoadCounts loads;
  };
  std::unique_ptr<Counted> counted = std::make_unique<Counted>();
};

using SharedBaseline = std::shared_ptr<const Baseline>;

// The larger share of the hosts, or of the links, that came after the last full routing.
struct Growth {
  Growth(const Baseline& baseline, const SwitchGraph& seen, const Matching& match);

  double share = 0;
  std::uint64_t count = 0;
  bool is_fresh = false;  // some of it has come just now
};

// The compute nodes, then the other hosts.
std::vector<Endpoint> ranks_by_name(const RoutedFabric& routed, const TreeHints& hints);

// What routes may use of the fabric in sight.
RoutedFabric without_cables(const RoutedFabric& seen, std::span<const PortRef> ends);

// The hosts that have changed their names since they were ranked; 0 if their order is the same.
std::size_t count_renamed(const Baseline& baseline, const RoutedFabric& seen, const Matching& match,
                          const TreeHints& hints);

// With routes for what is new. It forgets a cable or a host whose port a new node has taken.
SharedBaseline extended(const SharedBaseline& baseline, const RoutedFabric& usable,
                        const PlanRequest& request);

// Repaired for the switches and cables that `usable` lacks, and for cables that were plugged into
// other cables' ports. Hosts that are out of sight keep their routes and their load. `last` must
// come from the same baseline, and saves the work if it suits.
std::shared_ptr<const RoutedGraph> repaired_for(const SharedBaseline& baseline,
                                                const SwitchGraph& usable,
                                                const std::shared_ptr<const RoutedGraph>& last,
                                                unsigned threads);

}  // namespace osmlash
