#include "routing/trees/tree_routes.h"

#include <algorithm>

#include "base/parallel.h"
#include "routing/model/tuning.h"
#include "routing/trees/default_routes.h"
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

// Where a leaf has more hosts than cables upward, each cable carries several flows in every step.
// If it lacks a host or two for an even number, blanks keep the next leaf in step. The flow that
// then has a cable down to itself mostly has its cable up to itself too. With more
// than two levels the blanks cost more above than they gain.
std::vector<Endpoint> with_blanks(const FatTree& tree, std::span<const Endpoint> hosts) {
  std::vector<Endpoint> padded;
  while (!hosts.empty()) {
    const SwitchId leaf = hosts.front().at;
    const auto here = hosts.first(static_cast<std::size_t>(
        std::ranges::find_if(hosts, [&](const Endpoint& host) { return host.at != leaf; }) -
        hosts.begin()));
    hosts = hosts.subspan(here.size());
    padded.insert(padded.end(), here.begin(), here.end());
    const std::size_t cables = tree.above(leaf).size();
    if (cables == 0 || here.size() <= cables) continue;
    const std::size_t missing = (cables - here.size() % cables) % cables;
    if (static_cast<double>(missing) > tuning::max_blanks * static_cast<double>(cables)) continue;
    Endpoint blank = here.front();
    blank.base_lid = Lid{0};
    padded.insert(padded.end(), missing, blank);
  }
  return padded;
}

}  // namespace

ForwardingTables route_fat_tree(const FatTree& tree, const TreeOrder& order,
                                std::span<const Endpoint> ranks, unsigned threads) {
  ForwardingTables forwarding(*tree.graph);
  start_with_default_routes(tree, order, forwarding, threads);

  // Hosts on spines would upset the rhythm of the others.
  std::vector<Endpoint> hosts(ranks.begin(), ranks.end());
  if (hosts.empty())
    std::ranges::copy_if(tree.graph->endpoints, std::back_inserter(hosts), &Endpoint::is_host);
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const Endpoint& end) { return tree.levels[end.at] <= 0; });
  if (tree.levels[tree.upward.back()] == 1) hosts = with_blanks(tree, hosts);
  const std::vector<MainPaths> main_paths = choose_main_paths(tree, hosts);
  const std::size_t runs = (hosts.size() + tuning::ranks_per_run - 1) / tuning::ranks_per_run;
  std::vector<std::optional<SenderRouter>> routers(threads);
  share_tasks(runs * main_paths.size(), threads, [&](std::size_t thread, std::size_t task) {
    SenderRouter& router = routers[thread] ? *routers[thread] : routers[thread].emplace(tree);
    const std::size_t offset = task / runs;
    const std::size_t run = task % runs;
    std::vector<PortNumber> unused(tree.levels.size());
    router.start(main_paths[offset]);
    for (std::size_t rank = hosts.size() * run / runs; rank < hosts.size() * (run + 1) / runs;
         ++rank) {
      const Endpoint& host = hosts[rank];
      if (offset >= host.lid_count) continue;
      const Column column = host.base_lid == Lid{0}
                                ? Column(unused)
                                : forwarding.toward(static_cast<Lid>(raw(host.base_lid) + offset));
      router.route(host.at, main_paths[offset].of(rank), column);
      if (host.base_lid != Lid{0}) lead_on_from_root(tree, order, host.at, column);
    }
  });
  return forwarding;
}

}  // namespace osmlash
