// How well a set of tables spreads the traffic between hosts. All links count as equally fast.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fabric/tables.h"

namespace osmlash {

// A pair is a sending host port and a LID of another host port, so LMC multiplies the pairs. Pairs
// that the tables do not deliver are left out. A hop is a link between two switches.
struct Metrics {
  std::uint64_t pairs = 0;
  IdVector<LinkId, std::uint64_t> load;  // pairs on each link
  std::uint64_t max_load = 0;
  double even_load = 0;  // of every link, if shortest paths were spread evenly: a lower bound

  std::vector<std::uint64_t> pairs_by_hops;  // entry n: pairs whose path has n hops
  unsigned max_hops = 0;
  double mean_hops = 0;
  double stretch = 1;  // hops taken over the fewest possible

  std::array<std::uint64_t, sl_count> pairs_by_sl{};  // by the SL of the pair's PathRecord
  std::array<std::uint64_t, 16> hops_by_vl{};         // with every pair on that SL

  double bandwidth = 0;  // see measure_bandwidth
};

Metrics measure(const SwitchGraph& graph, const Tables& tables);

// The hosts are paired off at random, and each sends to its partner's base LID. A flow gets 1/n of
// a link if n flows cross its busiest one, and 0 if it is not delivered. This is the mean share
// over 200 pairings, which are the same in every call. It is 0 with fewer than two hosts.
double measure_bandwidth(const SwitchGraph& graph, const ForwardingTables& forwarding);

}  // namespace osmlash
