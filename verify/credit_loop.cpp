#include "verify/credit_loop.h"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/depth_first_search.hpp>

#include "base/limits.h"

namespace osmlash::verify {
namespace {

// An edge leads from a buffer to one that waits for it.
using Buffer = std::uint32_t;
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                 boost::no_property, boost::no_property, Buffer>;
using Edge = Graph::edge_descriptor;

// The target of a back edge is on a cycle.
struct BackEdgeTargets : boost::default_dfs_visitor {
  std::vector<bool>* on_cycle;
  void back_edge(Edge edge, const Graph& graph) const { (*on_cycle)[target(edge, graph)] = true; }
};

struct WayBack : boost::default_bfs_visitor {
  struct Closed {};
  Buffer start;
  std::vector<Buffer>* reached_from;
  void tree_edge(Edge edge, const Graph& graph) const {
    (*reached_from)[target(edge, graph)] = source(edge, graph);
  }
  void examine_edge(Edge edge, const Graph& graph) const {
    if (target(edge, graph) != start) return;
    tree_edge(edge, graph);
    throw Closed{};  // Boost.Graph's way to end a search
  }
};

auto colors_in(std::vector<boost::default_color_type>& colors, const Graph& graph) {
  colors.resize(num_vertices(graph));
  return boost::make_iterator_property_map(colors.begin(), get(boost::vertex_index, graph));
}

// In the order in which they wait for each other.
std::vector<Buffer> shortest_cycle_through(const Graph& graph, Buffer start) {
  std::vector<Buffer> reached_from(num_vertices(graph));
  std::vector<boost::default_color_type> colors;
  std::vector<Buffer> cycle;
  try {
    boost::queue<Buffer> queue;
    boost::breadth_first_search(graph, start, queue, WayBack{{}, start, &reached_from},
                                colors_in(colors, graph));
  } catch (const WayBack::Closed&) {
    for (Buffer at = start; cycle.empty() || at != start; at = reached_from[at])
      cycle.push_back(at);
  }
  return cycle;
}

}  // namespace

std::vector<LoopStep> find_credit_loop(Waits waits) {
  auto& edges = waits.wanted_and_held;
  if (edges.empty()) return {};
  const Graph graph(boost::edges_are_sorted, edges.begin(), edges.end(),
                    static_cast<Buffer>(waits.buffer_count), static_cast<Buffer>(edges.size()));
  edges.clear();
  std::vector<bool> on_cycle(waits.buffer_count);
  std::vector<boost::default_color_type> colors;
  boost::depth_first_search(graph, BackEdgeTargets{{}, &on_cycle}, colors_in(colors, graph));

  std::vector<Buffer> shortest;
  std::size_t searches = 0;
  for (Buffer start = 0; start < on_cycle.size() && searches < limits::max_loop_searches; ++start) {
    if (!on_cycle[start]) continue;
    std::vector<Buffer> cycle = shortest_cycle_through(graph, start);
    if (searches++ == 0 || cycle.size() < shortest.size()) shortest = std::move(cycle);
  }
  std::vector<LoopStep> loop;
  loop.reserve(shortest.size());
  for (const Buffer buffer : shortest) {
    const auto vl = static_cast<Vl>(buffer & ((1U << waits.vl_bits) - 1));
    loop.push_back({LinkId{buffer >> waits.vl_bits}, vl, {}, {}});
  }
  return loop;
}

}  // namespace osmlash::verify
