#include "routing/jobs/path_search.h"

#include <algorithm>
#include <utility>

namespace osmlash {

PathSearch::PathSearch(const SwitchGraph& graph, const Routing& routing, Cost cost)
    : graph_(graph), routing_(routing), cost_(std::move(cost)), options_(graph.switches.size()) {}

Path PathSearch::cheapest(SwitchId from, SwitchId to, std::span<const PortNumber> column) {
  auto& distance = distances_[to];
  if (distance.empty()) distance = distances_from(graph_, to);
  distance_ = &distance;
  column_ = column;
  std::vector<SwitchId> on_the_way{from};
  IdVector<SwitchId, std::uint8_t> listed(options_.size());
  for (std::size_t i = 0; i < on_the_way.size(); ++i) {
    for (const LinkId link : graph_.links_from(on_the_way[i])) {
      const SwitchId next = graph_.links[link].to;
      if (distance[next] < distance[on_the_way[i]] && std::exchange(listed[next], 1) == 0) {
        on_the_way.push_back(next);
      }
    }
  }
  for (; !on_the_way.empty(); on_the_way.pop_back()) {
    list_options(on_the_way.back());
  }
  if (options_[from].empty()) return {};
  Path path{options_[from].front().link};
  while (graph_.links[path.back()].to != to) path.push_back(best_after(path.back())->link);
  return path;
}

bool PathSearch::ascends(LinkId in, LinkId out) const {
  return ascending_layers(routing_.order, graph_.links[out].reverse, graph_.links[in].reverse) ==
         routing_.layering.scheme.all();
}

std::vector<LinkId> PathSearch::links_into(SwitchId sw) const {
  std::vector<LinkId> links;
  for (const LinkId id : graph_.links_from(sw)) {
    const Link& link = graph_.links[id];
    if (column_[raw(link.to)] == link.to_port) links.push_back(link.reverse);
  }
  return links;
}

const PathSearch::Option* PathSearch::best_after(LinkId in) const {
  for (const Option& option : options_[graph_.links[in].to]) {
    if (ascends(in, option.link)) return &option;
  }
  return nullptr;
}

void PathSearch::list_options(SwitchId sw) {
  const auto& distance = *distance_;
  const std::vector<LinkId> arriving = links_into(sw);
  std::vector<Option>& options = options_[sw];
  options.clear();
  for (const LinkId id : graph_.links_from(sw)) {
    const Link& link = graph_.links[id];
    if (distance[link.to] >= distance[sw]) continue;
    const bool in_use = column_[raw(sw)] == link.from_port;
    if (!in_use && !std::ranges::all_of(arriving, [&](LinkId in) { return ascends(in, id); }))
      continue;
    const Option* onward = best_after(id);
    if (onward == nullptr && distance[link.to] > 0) continue;
    options.push_back({cost_(id, in_use) + (onward != nullptr ? onward->cost : 0), id});
  }
  std::ranges::sort(options);
}

}  // namespace osmlash
