#include "routing/trees/tree_routes.h"

#include <algorithm>

#include "base/parallel.h"
#include "routing/model/tuning.h"
#include "routing/trees/default_routes.h"
#include "routing/trees/relief.h"
#include "routing/trees/senders.h"

namespace osmlash {
namespace {

void start_with_default_routes(const FatTree& tree, const TreeOrder& order,
                               ForwardingTables& forwarding, unsigned threads) {
  const SwitchGraph& graph = *tree.graph;
  share_tasks(graph.switches.size(), threads, [&](std::size_t, std::size_t task) {
    const auto sw = static_cast<SwitchId>(task);
    std::vector<PortNumber> routes(graph.switches.size());
    write_default_routes(tree, order, sw, routes);
    for (const Endpoint& endpoint : graph.endpoints_at(sw)) {
      routes[task] = endpoint.switch_port;
      for (const Lid lid : endpoint.lids()) {
        std::ranges::copy(routes, forwarding.toward(lid).begin());
      }
    }
  });
}

// What a leaf has when nothing is down.
template <class Count>
std::size_t usual_per_leaf(const FatTree& tree, Count count) {
  std::vector<std::size_t> counts;
  for (const SwitchId sw : tree.upward) {
    if (tree.levels[sw] == 0 && tree.graph->switches[sw].host_count > 0)
      counts.push_back(count(sw));
  }
  if (counts.empty()) return 0;
  std::ranges::sort(counts);
  return counts[static_cast<std::size_t>(tuning::usual_share * static_cast<double>(counts.size()))];
}

// A leaf that lacks a host or two to fill its cables upward evenly gets blanks in their place. They
// keep the next leaf in step, and a server's adapters on all rails in the same plane.
std::vector<Endpoint> with_blanks(const FatTree& tree, std::span<const Endpoint> hosts) {
  const std::size_t cables =
      usual_per_leaf(tree, [&](SwitchId sw) { return tree.above(sw).size(); });
  if (cables == 0) return {hosts.begin(), hosts.end()};
  const bool are_leaves_full =
      usual_per_leaf(tree, [&](SwitchId sw) { return tree.graph->switches[sw].host_count; }) %
          cables ==
      0;
  // On a tapered tree they also make the flows that share a cable up share one down. But some
  // planes then get more than others, which only the top level can bear.
  const bool has_two_levels = tree.levels[tree.upward.back()] == 1;
  std::vector<Endpoint> padded;
  while (!hosts.empty()) {
    const SwitchId leaf = hosts.front().at;
    const auto here = hosts.first(static_cast<std::size_t>(
        std::ranges::find_if(hosts, [&](const Endpoint& host) { return host.at != leaf; }) -
        hosts.begin()));
    hosts = hosts.subspan(here.size());
    padded.insert(padded.end(), here.begin(), here.end());
    const std::size_t missing = (cables - here.size() % cables) % cables;
    const bool lacks_few =
        static_cast<double>(missing) <= tuning::max_blanks * static_cast<double>(cables);
    const bool is_tapered = here.size() > cables && !are_leaves_full;
    if (tree.levels[leaf] != 0 ||
        !(is_tapered ? lacks_few || has_two_levels : lacks_few && are_leaves_full))
      continue;
    Endpoint blank = here.front();
    blank.base_lid = Lid{0};
    padded.insert(padded.end(), missing, blank);
  }
  return padded;
}

NeighbourLeaves neighbour_leaves(const FatTree& tree, std::span<const Endpoint> ranks,
                                 const MainPaths& paths, std::size_t rank) {
  if (paths.capacity > 1) return {};
  std::size_t first = rank;
  std::size_t last = rank;
  while (first > 0 && ranks[first - 1].at == ranks[rank].at) --first;
  while (last + 1 < ranks.size() && ranks[last + 1].at == ranks[rank].at) ++last;
  const auto plane_of = [&](std::size_t other) {
    return paths.of(other).empty() ? no_switch : tree.plane[paths.of(other).front().to];
  };
  if (first == last) return {};
  return {{{ranks[(first + ranks.size() - 1) % ranks.size()].at,
            plane_of(last == rank ? last - 1 : last)},
           {ranks[(last + 1) % ranks.size()].at, plane_of(first == rank ? first + 1 : first)}}};
}

// One thread's.
struct RunRouter {
  explicit RunRouter(const FatTree& tree) : router(tree), pairs(tree.slowness.size()) {}

  SenderRouter router;
  IdVector<CableId, CablePairs> pairs;  // toward base LIDs
};

IdVector<LinkId, std::int32_t> pairs_on_links(const FatTree& tree,
                                              std::span<const std::optional<RunRouter>> routers) {
  const SwitchGraph& graph = *tree.graph;
  IdVector<LinkId, std::int32_t> pairs(graph.links.size());
  for (const SwitchId sw : tree.upward) {
    for (const FatTree::Step& step : tree.above(sw)) {
      const LinkId link = graph.link_at(sw, step.port);
      for (const std::optional<RunRouter>& one : routers) {
        if (!one) continue;
        pairs[link] += one->pairs[step.cable].upward;
        pairs[graph.links[link].reverse] += one->pairs[step.cable].downward;
      }
    }
  }
  return pairs;
}

}  // namespace

ForwardingTables route_fat_tree(const FatTree& tree, const TreeOrder& order,
                                std::span<const Endpoint> ranks, const Demand* demand,
                                unsigned threads) {
  ForwardingTables forwarding(*tree.graph);
  start_with_default_routes(tree, order, forwarding, threads);

  // Hosts on spines would upset the rhythm of the others.
  std::vector<Endpoint> hosts(ranks.begin(), ranks.end());
  if (hosts.empty())
    std::ranges::copy_if(tree.graph->endpoints, std::back_inserter(hosts), &Endpoint::is_host);
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const Endpoint& end) { return tree.levels[end.at] <= 0; });
  hosts = with_blanks(tree, hosts);
  const std::vector<MainPaths> main_paths = choose_main_paths(tree, hosts);
  const std::size_t runs = (hosts.size() + tuning::ranks_per_run - 1) / tuning::ranks_per_run;
  std::vector<std::optional<RunRouter>> routers(threads);
  share_tasks(runs * main_paths.size(), threads, [&](std::size_t thread, std::size_t task) {
    auto& [router, pairs] = routers[thread] ? *routers[thread] : routers[thread].emplace(tree);
    const std::size_t offset = task / runs;
    const std::size_t run = task % runs;
    std::vector<PortNumber> unused(tree.levels.size());
    router.start(main_paths[offset]);
    for (std::size_t rank = hosts.size() * run / runs; rank < hosts.size() * (run + 1) / runs;
         ++rank) {
      const Endpoint& host = hosts[rank];
      if (offset >= host.lid_count) continue;
      const Column column = is_blank(host)
                                ? Column(unused)
                                : forwarding.toward(static_cast<Lid>(raw(host.base_lid) + offset));
      router.route(host.at, main_paths[offset].of(rank),
                   neighbour_leaves(tree, hosts, main_paths[offset], rank), column);
      if (is_blank(host)) continue;
      if (offset == 0) router.count_pairs(pairs);
      lead_on_from_root(tree, order, host.at, column);
    }
  });
  if (demand != nullptr)
    relieve_busiest_links(tree, order, *demand, pairs_on_links(tree, routers), forwarding);
  return forwarding;
}

}  // namespace osmlash
