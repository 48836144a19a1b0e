#include "routing/trees/tree_order.h"

#include <algorithm>
#include <queue>
#include <tuple>

namespace osmlash {
namespace {

// The one above the most switches: routes from it need the fewest detours.
SwitchId best_top(const FatTree& tree) {
  std::pair<std::size_t, SwitchId> best{0, tree.upward.front()};
  for (const SwitchId top : tree.upward) {
    if (!tree.above(top).empty()) continue;
    const std::uint8_t* hops = tree.hops.from(top);
    const auto reached = static_cast<std::size_t>(std::count_if(
        hops, hops + tree.levels.size(), [](auto count) { return count != UpDownHops::none; }));
    if (reached > best.first) best = {reached, top};
  }
  return best.second;
}

}  // namespace

TreeOrder::TreeOrder(const FatTree& tree, const EscapeTree* given)
    : spanning(*tree.graph),
      position(tree.levels.size(), UINT32_MAX),
      escape_tree(EscapeTree::none(*tree.graph)) {
  const SwitchGraph& graph = *tree.graph;
  // Least first. Of equals, the switch with most cables, and the fastest cable to it.
  using Key = std::tuple<bool, int, bool, std::uint32_t, std::uint32_t, std::uint32_t, LinkId>;
  std::priority_queue<Key, std::vector<Key>, std::greater<>> frontier;
  IdVector<SwitchId, std::optional<Key>> best(position.size());
  const auto list = [&](SwitchId sw) {
    position[sw] = static_cast<std::uint32_t>(spanning.order.size());
    spanning.order.push_back(sw);
    for (const LinkId id : graph.links_from(sw)) {
      const Link& link = graph.links[id];
      if (position[link.to] != UINT32_MAX || (given != nullptr && given->contains[id] == 0))
        continue;
      const int rise = tree.levels[link.to] - tree.levels[sw];
      const Key key{std::abs(rise) != 1,
                    -tree.levels[link.to],
                    rise > 0,
                    position[sw],
                    ~graph.switches[link.to].link_count,
                    ~link.mbps,
                    id};
      if (!best[link.to] || key < best[link.to]) frontier.push(best[link.to].emplace(key));
    }
  };
  for (list(spanning.root = best_top(tree)); !frontier.empty();) {
    const LinkId id = std::get<LinkId>(frontier.top());
    frontier.pop();
    const Link& link = graph.links[id];
    if (position[link.to] != UINT32_MAX) continue;
    spanning.via[link.to] = id;
    spanning.parent[link.to] = link.from;
    escape_tree.add(graph, id);
    list(link.to);
  }
}

// A route may not come from an earlier switch and go on to an earlier one.
bool TreeOrder::admits_all_routes(const FatTree& tree) const {
  return std::ranges::all_of(tree.upward, [&](SwitchId sw) {
    const auto is_earlier = [&](const FatTree::Step& step) {
      return position[step.to] < position[sw];
    };
    const auto child = std::ranges::find_if(tree.below(sw), is_earlier);
    if (child == tree.below(sw).end()) return true;
    return std::ranges::none_of(tree.above(sw), is_earlier) &&
           std::ranges::none_of(tree.below(sw), [&](const FatTree::Step& step) {
             return is_earlier(step) && step.to != child->to;
           });
  });
}

}  // namespace osmlash
