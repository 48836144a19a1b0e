// What all threads of one check know about the fabric, its lanes and its traffic.
#pragma once

#include "verify/channels.h"
#include "verify/route_block.h"

namespace osmlash::verify {

// Stands for all LIDs on one switch that send alike.
struct Sender {
  const Endpoint* end;
  Lid lid;
  SwitchId at;
  unsigned row;
  std::size_t kind;
  Gate gate;  // of its own port; one with faults stands for no other port
};

struct Subnet {
  // Throws std::invalid_argument if the tables do not have the dimensions of the graph.
  Subnet(const Fabric& fabric, const SwitchGraph& switch_graph, const Tables& tables,
         const Traffic& traffic);

  // How many of `threads` are worth starting to follow this many LIDs.
  std::size_t workers_for(std::size_t lids, unsigned threads) const;

  const SwitchGraph& graph;
  const Lanes lanes;
  const Channels channels{lanes};
  const SweepOrder order{graph};
  std::vector<Sender> senders;
  // Those that are close in the fabric are close here, so the routes of a block use few links.
  std::vector<Destination> destinations;
};

inline std::size_t block_count(std::span<const Destination> all) {
  return (all.size() + block_size - 1) / block_size;
}

inline std::span<const Destination> block_of(std::span<const Destination> all, std::size_t number) {
  return all.subspan(number * block_size, std::min(block_size, all.size() - number * block_size));
}

}  // namespace osmlash::verify
