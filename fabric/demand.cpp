#include "fabric/demand.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include "fabric/host_order.h"

namespace osmlash {
namespace {

constexpr EndpointIndex no_rank = UINT32_MAX;
constexpr std::array default_collectives{Collective::Flood, Collective::Pairwise, Collective::Ring,
                                         Collective::Tree};

// Rank 0 is the root, and a rank's lowest set bit gives its height.
template <class Visit>
void for_each_binary_tree_neighbour(std::uint32_t rank, std::uint32_t size, Visit visit) {
  if (rank == 0) return visit(std::bit_ceil(size) / 2);
  const std::uint32_t height = 1U << std::countr_zero(rank);
  const std::uint32_t parent = (rank - height) | 2 * height;
  visit(parent < size ? parent : rank - height);
  if (height == 1) return;
  visit(rank - height / 2);
  const std::uint32_t reach = std::min(height / 2, std::bit_floor(size - 1 - rank));
  if (reach != 0) visit(rank + reach);
}

// The upper median, so that a degraded cable counts as slow and does not set the standard.
std::uint32_t usual_mbps(const SwitchGraph& graph, std::span<const EndpointIndex> ranks) {
  std::vector<std::uint32_t> rates;
  rates.reserve(ranks.size());
  for (const EndpointIndex rank : ranks) rates.push_back(graph.endpoints[rank].mbps);
  const auto middle = rates.begin() + std::ssize(rates) / 2;
  std::ranges::nth_element(rates, middle);
  return rates.empty() ? 0 : *middle;
}

// Adds the groups of one rail of a job.
struct RailGroups {
  // Groups of `size` servers that lie `stride` apart.
  void add(Collective pattern, std::size_t size, std::size_t stride) const {
    if (size < 2) return;
    for (std::size_t block = 0; block < servers.size(); block += size * stride) {
      const std::size_t end = std::min(servers.size(), block + size * stride);
      for (std::size_t first = block; first < block + stride; ++first) {
        RankGroup group = blank;
        group.pattern = pattern;
        for (std::size_t i = first; i < end; i += stride) {
          if (servers[i] != no_rank) group.ranks.push_back(servers[i]);
        }
        if (group.size() > 1) demand.groups.push_back(std::move(group));
      }
    }
  }

  void add_all(const ParallelLayout& layout) const {
    if (!layout.is_stated()) {
      for (const Collective pattern : default_collectives) add(pattern, servers.size(), 1);
      return;
    }
    add(Collective::Flood, layout.experts, layout.tensor);
    add(Collective::Pairwise, layout.experts, layout.tensor);
    add(Collective::Ring, layout.data, layout.tensor);
    add(Collective::Tree, layout.data, layout.tensor);
    add(Collective::Tensor, layout.tensor, 1);
    add(Collective::Pipeline, layout.stages, std::size_t{layout.tensor} * layout.data);
  }

  Demand& demand;
  RankGroup blank;
  std::span<const EndpointIndex> servers;
};

class HostsByGuid {
 public:
  HostsByGuid(const Fabric& fabric, const SwitchGraph& graph) {
    hosts_.reserve(graph.host_count);
    for (EndpointIndex i = 0; i < graph.endpoints.size(); ++i) {
      const Endpoint& end = graph.endpoints[i];
      if (end.is_host()) hosts_.emplace(fabric.port(end.port).guid, i);
    }
    hosts_.erase(no_adapter);
  }

  std::vector<EndpointIndex> find(std::span<const Guid> ports) const {
    std::vector<EndpointIndex> ranks;
    ranks.reserve(ports.size());
    for (const Guid port : ports) {
      const auto found = hosts_.find(port);
      ranks.push_back(found == hosts_.end() ? no_rank : found->second);
    }
    return ranks;
  }

 private:
  std::unordered_map<Guid, EndpointIndex> hosts_;
};

// A storage server that is also one of the job's own counts as storage.
void add_storage(Demand& demand, RankGroup group, std::vector<EndpointIndex> clients,
                 std::vector<EndpointIndex> storage) {
  std::erase(storage, no_rank);
  if (storage.empty()) return;
  const std::unordered_set<EndpointIndex> serving(storage.begin(), storage.end());
  std::erase_if(clients, [&](EndpointIndex client) { return serving.contains(client); });
  if (clients.empty()) return;
  group.pattern = Collective::Storage;
  group.ranks = std::move(clients);
  group.clients = group.size();
  group.ranks.insert(group.ranks.end(), storage.begin(), storage.end());
  demand.groups.push_back(std::move(group));
}

}  // namespace

std::string_view name_of(Collective pattern) {
  constexpr std::array<std::string_view, all_collectives.size()> names{
      "flood", "pairwise", "ring", "tree", "tensor", "pipeline", "storage"};
  return names.at(raw(pattern));
}

std::string title_of(Collective pattern) {
  constexpr std::array<const char*, all_collectives.size()> titles{"All-to-all, flooded",
                                                                   "All-to-all, pairwise",
                                                                   "Ring",
                                                                   "Double binary tree",
                                                                   "Tensor rings",
                                                                   "Pipeline",
                                                                   "Storage"};
  return titles.at(raw(pattern));
}

// The second tree is the first one mirrored for an even size, and shifted by one for an odd size.
TreeNeighbours double_tree_neighbours(std::uint32_t rank, std::uint32_t size) {
  TreeNeighbours found;
  const auto add = [&](std::uint32_t other) { found.ranks[found.count++] = other; };
  for_each_binary_tree_neighbour(rank, size, add);
  if (size % 2 == 0) {
    for_each_binary_tree_neighbour(size - 1 - rank, size,
                                   [&](std::uint32_t other) { add(size - 1 - other); });
  } else {
    for_each_binary_tree_neighbour((rank + size - 1) % size, size,
                                   [&](std::uint32_t other) { add((other + 1) % size); });
  }
  return found;
}

std::uint32_t RankGroup::step_count() const {
  if (pattern == Collective::Pairwise) return size() - 1;
  return pattern == Collective::Pipeline || pattern == Collective::Storage ? 2 : 1;
}

double RankGroup::flow_rate() const {
  constexpr std::uint32_t most_tree_neighbours = 4;
  switch (pattern) {
    case Collective::Flood:
      return 1.0 / (size() - 1);
    case Collective::Tree:
      return 1.0 / std::min(size(), most_tree_neighbours);
    case Collective::Storage:
      return 1.0 / std::max(clients, size() - clients);
    default:
      return 1;
  }
}

Demand demand_of(const Fabric& fabric, const SwitchGraph& graph, std::span<const Job> jobs) {
  if (jobs.empty()) return whole_fabric_demand(graph, hosts_by_name(fabric, graph));
  const HostsByGuid hosts(fabric, graph);
  Demand demand{{}, jobs.size()};
  for (std::uint32_t number = 0; number < jobs.size(); ++number) {
    const Job& job = jobs[number];
    std::vector<std::vector<EndpointIndex>> rails;
    std::vector<EndpointIndex> live;
    for (const std::vector<Guid>& rail : job.rails) {
      const std::vector<EndpointIndex>& ranks = rails.emplace_back(hosts.find(rail));
      live.insert(live.end(), ranks.begin(), ranks.end());
    }
    std::erase(live, no_rank);
    RankGroup blank{{}, number, 0, usual_mbps(graph, live), {}, 0};
    if (!job.storage.empty()) add_storage(demand, blank, live, hosts.find(job.storage));
    for (; blank.rail < rails.size(); ++blank.rail) {
      RailGroups{demand, blank, rails[blank.rail]}.add_all(job.layout);
    }
  }
  return demand;
}

Demand whole_fabric_demand(const SwitchGraph& graph, std::span<const Endpoint> ranks) {
  IdVector<Lid, EndpointIndex> index_of(graph.lid_limit, no_rank);
  for (EndpointIndex i = 0; i < graph.endpoints.size(); ++i) {
    index_of[graph.endpoints[i].base_lid] = i;
  }
  std::vector<EndpointIndex> hosts;
  hosts.reserve(ranks.size());
  for (const Endpoint& rank : ranks) hosts.push_back(index_of[rank.base_lid]);
  Demand demand{{}, 1};
  RailGroups{demand, {{}, 0, 0, usual_mbps(graph, hosts), {}, 0}, hosts}.add_all({});
  return demand;
}

}  // namespace osmlash
