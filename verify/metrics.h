// How well a set of tables spreads the traffic between hosts.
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

  // See measure_pairings.
  double bandwidth = 0;
  double bandwidth_gbps = 0;
};

// The result is the same for any number of threads. Throws std::invalid_argument if the tables do
// not have the dimensions of the graph.
Metrics measure(const SwitchGraph& graph, const Tables& tables, unsigned threads = 1);
// The same without the bandwidth.
Metrics measure_paths(const SwitchGraph& graph, const Tables& tables, unsigned threads = 1);

}  // namespace osmlash
