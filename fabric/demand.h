// What the fabric is asked to carry: the router optimises for it, and the checker measures it.
//
// A group is a list of ranks with a pattern, which stands for its flows. All groups of one pattern
// run together, and different patterns take turns. A group goes through its pattern's steps one
// after another, and the flows of a step run at once. Groups do not keep time with each other.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/job.h"
#include "fabric/switch_graph.h"

namespace osmlash {

enum class Collective : std::uint8_t {
  Flood,     // all-to-all with all partners at once, as NCCL sends
  Pairwise,  // all-to-all in n-1 steps; in step s each rank sends to the one s+1 further on
  Ring,      // each rank to the next, and the last to the first
  Tree,      // NCCL's double binary tree, each edge both ways
  Tensor,    // a ring within a tensor group
  Pipeline,  // each stage to the next, the last to the first; then, as step 1, backwards
  Storage,   // each client to each storage port; then, as step 1, the other way
};
inline constexpr std::array all_collectives{
    Collective::Flood,  Collective::Pairwise, Collective::Ring,   Collective::Tree,
    Collective::Tensor, Collective::Pipeline, Collective::Storage};

// In lower case, as in JSON.
std::string_view name_of(Collective pattern);
// For people.
std::string title_of(Collective pattern);

// A position in SwitchGraph::endpoints.
using EndpointIndex = std::uint32_t;

// A rank's neighbours in the two trees. One that is a neighbour in both is listed twice.
struct TreeNeighbours {
  std::array<std::uint32_t, 6> ranks{};
  std::uint32_t count = 0;
};
TreeNeighbours double_tree_neighbours(std::uint32_t rank, std::uint32_t size);

struct RankGroup {
  Collective pattern{};
  std::uint32_t job = 0;  // a position among the jobs given; 0 for the whole fabric
  std::uint32_t rail = 0;
  std::uint32_t mbps = 0;            // the link rate of most of the job's adapters
  std::vector<EndpointIndex> ranks;  // two or more, each once
  std::uint32_t clients = 0;         // of Storage: the first ranks. The others are storage ports

  std::uint32_t size() const { return static_cast<std::uint32_t>(ranks.size()); }
  std::uint32_t step_count() const;
  // Of each flow while its step runs, as a share of `mbps`. It just fills the busiest rank's cable.
  double flow_rate() const;

  // Calls visit(sending rank, step) for each flow to rank `to`, by positions in `ranks`.
  template <class Visit>
  void for_each_flow_to(std::uint32_t to, Visit visit) const;
};

struct Demand {
  std::vector<RankGroup> groups;  // by job, then by rail
  std::size_t job_count = 0;      // a job with no two live ranks on a rail has no group
};

// A job without a layout has Flood, Pairwise, Ring and Tree on each rail. One with a layout has
// Ring and Tree in its data-parallel groups, Flood and Pairwise in its expert groups, Tensor and
// Pipeline. A group closes over ranks that are no hosts of the graph. With no jobs, it is
// whole_fabric_demand of the hosts by name.
Demand demand_of(const Fabric& fabric, const SwitchGraph& graph, std::span<const Job> jobs);

// One job with one rail: these hosts of the graph, in this order.
Demand whole_fabric_demand(const SwitchGraph& graph, std::span<const Endpoint> ranks);

template <class Visit>
void RankGroup::for_each_flow_to(std::uint32_t to, Visit visit) const {
  const std::uint32_t n = size();
  const auto behind = [&](std::uint32_t by) { return to >= by ? to - by : to + n - by; };
  switch (pattern) {
    case Collective::Flood:
      for (std::uint32_t by = 1; by < n; ++by) visit(behind(by), 0U);
      break;
    case Collective::Pairwise:
      for (std::uint32_t by = 1; by < n; ++by) visit(behind(by), by - 1);
      break;
    case Collective::Ring:
    case Collective::Tensor:
      visit(behind(1), 0U);
      break;
    case Collective::Pipeline:
      visit(behind(1), 0U);
      visit(behind(n - 1), 1U);
      break;
    case Collective::Tree: {
      const TreeNeighbours neighbours = double_tree_neighbours(to, n);
      for (std::uint32_t i = 0; i < neighbours.count; ++i) visit(neighbours.ranks[i], 0U);
      break;
    }
    case Collective::Storage:
      if (to < clients) {
        for (std::uint32_t from = clients; from < n; ++from) visit(from, 1U);
      } else {
        for (std::uint32_t from = 0; from < clients; ++from) visit(from, 0U);
      }
      break;
  }
}

}  // namespace osmlash
