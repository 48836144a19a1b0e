#include "analysis/weakest.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/biconnected_components.hpp>
#include <map>
#include <tuple>

#include "base/limits.h"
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

CableLoss try_losing(LinkId id, const Plan& intact, const PlanRequest& request) {
  const Link& link = intact.graph.links[id];
  Fabric fabric = intact.fabric;
  fabric.disconnect({intact.graph.switches[link.from].node, link.from_port});
  const auto repaired = make_plan(fabric, request, &intact);
  const Metrics metrics = measure(repaired->graph, repaired->tables, thread_count(request));
  return {id, count_cut_off_pairs(repaired->graph), metrics.bandwidth, metrics.max_load};
}

}  // namespace

WeakestCables find_weakest(const Assessment& intact, const PlanRequest& request,
                           std::size_t count) {
  std::vector<LinkId> cables = likeliest_first(intact.graph, intact.metrics);
  const std::size_t entries = intact.graph.switches.size() * intact.graph.lid_limit;
  const std::size_t affordable = limits::weakest_trial_entries / (entries + 1);
  cables.resize(std::min(cables.size(), std::max(count, affordable)));

  WeakestCables weakest{.tried = cables.size(), .worst_first = {}};
  Progress progress("Failing cables one by one", cables.size());
  for (const LinkId id : cables) {
    weakest.worst_first.push_back(try_losing(id, *intact.plan, request));
    progress.advance();
  }
  std::ranges::stable_sort(weakest.worst_first, std::greater{}, [](const CableLoss& loss) {
    return std::tuple(loss.cut_off_pairs, -loss.bandwidth, loss.max_load);
  });
  weakest.worst_first.resize(std::min(count, cables.size()));
  return weakest;
}

}  // namespace osmlash
