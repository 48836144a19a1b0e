#include "analysis/weakest.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/biconnected_components.hpp>
#include <map>
#include <tuple>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "engine/update.h"

namespace osmlash {
namespace {

// Marks the links whose cable is all that joins two parts of the fabric: those that are alone in
// their biconnected component.
IdVector<LinkId, char> find_bridges(const SwitchGraph& graph, const std::vector<LinkId>& cables) {
  using Cabling =
      boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, boost::no_property,
                            boost::property<boost::edge_color_t, std::size_t>>;
  Cabling cabling(graph.switches.size());
  // Parallel cables share an edge, which then counts several times.
  std::map<std::pair<SwitchId, SwitchId>, Cabling::edge_descriptor> edges;
  const auto edge_of = [&](LinkId id) {
    const Link& link = graph.links[id];
    const auto [entry, is_new] = edges.try_emplace({link.from, link.to});
    if (is_new) entry->second = boost::add_edge(raw(link.from), raw(link.to), cabling).first;
    return entry->second;
  };
  for (const LinkId id : cables) edge_of(id);
  const auto component = boost::get(boost::edge_color, cabling);
  std::vector<std::size_t> sizes(boost::biconnected_components(cabling, component));
  for (const LinkId id : cables) ++sizes[component[edge_of(id)]];
  IdVector<LinkId, char> is_bridge(graph.links.size());
  for (const LinkId id : cables) is_bridge[id] = sizes[component[edge_of(id)]] == 1 ? 1 : 0;
  return is_bridge;
}

// One link for each cable. Bridges come first, by the pairs that cross them; then the cables that
// would push most load onto each of the other links at their poorer end.
std::vector<LinkId> likeliest_first(const SwitchGraph& graph, const Metrics& metrics) {
  std::vector<LinkId> cables;
  for (const LinkId id : graph.links.ids()) {
    if (graph.links[id].from < graph.links[id].to) cables.push_back(id);
  }
  const auto is_bridge = find_bridges(graph, cables);
  std::ranges::stable_sort(cables, std::greater{}, [&](LinkId id) {
    const Link& link = graph.links[id];
    const auto load = static_cast<double>(metrics.load[id] + metrics.load[link.reverse]);
    if (is_bridge[id] != 0) return std::pair(load > 0, load);
    const auto spare =
        std::min(graph.switches[link.from].link_count, graph.switches[link.to].link_count) - 1;
    return std::pair(false, load / spare);
  });
  return cables;
}

// The hosts that the cable alone joins to the larger part of their island.
std::vector<PortRef> hosts_behind(const Link& cable, std::vector<Island> islands) {
  std::erase_if(islands, [&](const Island& island) {
    return !std::ranges::binary_search(island.switches, cable.from) &&
           !std::ranges::binary_search(island.switches, cable.to);
  });
  return islands.size() == 2 ? std::move(islands.back().hosts) : std::vector<PortRef>{};
}

// A glance costs a tenth of the full figures, and is enough to tell which cables deserve those.
enum class Scrutiny : std::uint8_t { Glance, Full };

Metrics measure_trial(const Plan& plan, Scrutiny scrutiny) {
  if (scrutiny == Scrutiny::Full) return measure(plan.graph, plan.tables);
  Metrics metrics;
  metrics.bandwidth =
      measure_pairings(plan.graph, plan.tables.forwarding, 1, limits::bandwidth_estimate_rounds)
          .share;
  return metrics;
}

CableLoss try_losing(LinkId id, const Plan& intact, const Metrics& before, PlanRequest request,
                     Scrutiny scrutiny) {
  const Link& link = intact.graph.links[id];
  Fabric fabric = intact.fabric;
  fabric.disconnect({intact.graph.switches[link.from].node, link.from_port});
  request.threads = 1;
  // The order of the update would take longer to find than the repair, and does not matter here.
  const auto repaired = checked_plan(RoutedFabric(fabric), request, {intact.baseline, &intact});
  const Metrics metrics = measure_trial(*repaired, scrutiny);
  const std::vector<Island> islands = find_islands(repaired->graph);
  CableLoss loss{id, count_cut_off_pairs(islands), metrics.bandwidth, metrics.max_load,
                 hosts_behind(link, islands)};
  // The pairs that are cut off leave their links to the others, which is no gain.
  if (!loss.cut_off_hosts.empty()) {
    const double left = static_cast<double>(metrics.pairs) /
                        static_cast<double>(std::max<std::uint64_t>(before.pairs, 1));
    loss.bandwidth = std::min(loss.bandwidth, left * before.bandwidth);
  }
  return loss;
}

}  // namespace

WeakestCables find_weakest(const Assessment& intact, const PlanRequest& request,
                           std::size_t count) {
  const auto usual = intact.has_jobs() ? make_plan(intact.fabric, request, intact.plan) : nullptr;
  const Plan& plan = usual ? *usual : *intact.plan;
  const Metrics before =
      usual ? measure(plan.graph, plan.tables, thread_count(request)) : intact.metrics;
  std::vector<LinkId> cables = likeliest_first(intact.graph, before);
  const std::size_t entries = intact.graph.switches.size() * intact.graph.lid_limit;
  const std::size_t affordable = limits::weakest_trial_entries / (entries + 1);
  cables.resize(std::min(cables.size(), std::max(count, affordable)));

  WeakestCables weakest{cables.size(), {}, before.bandwidth};
  std::vector<CableLoss>& losses = weakest.worst_first;
  for (const LinkId id : cables) losses.push_back({id});
  const std::size_t finalists = std::max(2 * count, affordable / 10);
  const bool glances_first = cables.size() > 2 * finalists;
  Progress progress("Failing cables one by one", cables.size() + (glances_first ? finalists : 0));
  const auto keep_worst = [&](std::size_t most, Scrutiny scrutiny) {
    share_tasks(losses.size(), thread_count(request), [&](std::size_t, std::size_t task) {
      losses[task] = try_losing(losses[task].link, plan, before, request, scrutiny);
      progress.advance();
    });
    std::ranges::stable_sort(losses, std::greater{}, [](const CableLoss& loss) {
      return std::tuple(loss.cut_off_pairs, -loss.bandwidth, loss.max_load);
    });
    losses.resize(std::min(most, losses.size()));
  };
  if (glances_first) keep_worst(finalists, Scrutiny::Glance);
  keep_worst(count, Scrutiny::Full);
  return weakest;
}

}  // namespace osmlash
