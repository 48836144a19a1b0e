// Lists the switches so that each comes after its parent in `from`, and after its parent in `to`
// where that can be. In the next tree each takes the parent from `to` if that is listed before it.
// Routes in both trees then go toward the start of the list and away from it, as in Up*/Down*.
#include "routing/schedule/tree_walk.h"

#include <algorithm>
#include <queue>
#include <random>
#include <tuple>
#include <utility>

namespace osmlash {
namespace {

SwitchId middle_of(const SwitchGraph& graph, const EscapeTree& tree, SwitchId any) {
  SinkTree rooted(graph);
  tree.root_at(graph, any, rooted);
  tree.root_at(graph, rooted.order.back(), rooted);
  std::vector<SwitchId> longest{rooted.order.back()};
  while (longest.back() != rooted.root) longest.push_back(rooted.parent[longest.back()]);
  return longest[longest.size() / 2];
}

void walk_island(const SwitchGraph& graph, const SinkTree& from, const SinkTree& to,
                 IdVector<SwitchId, std::uint8_t>& listed, EscapeTree& next) {
  IdVector<SwitchId, std::size_t> position(listed.size());
  for (std::size_t i = 0; i < to.order.size(); ++i) position[to.order[i]] = i;
  // Whether it must do without the parent from `to`, and its position there.
  using Offer = std::pair<bool, std::size_t>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  for (offers.emplace(false, 0); !offers.empty();) {
    const SwitchId sw = to.order[offers.top().second];
    offers.pop();
    if (std::exchange(listed[sw], 1) != 0) continue;
    if (sw != to.root) next.add(graph, listed[to.parent[sw]] != 0 ? to.via[sw] : from.via[sw]);
    for (const LinkId link : graph.links_from(sw)) {
      const SwitchId child = graph.links[link].to;
      if (listed[child] != 0 || listed[from.parent[child]] == 0) continue;
      if (link == from.via[child] || link == to.via[child])
        offers.emplace(listed[to.parent[child]] == 0, position[child]);
    }
  }
}

}  // namespace

EscapeTree next_tree(const SwitchGraph& graph, const EscapeTree& from, const EscapeTree& to) {
  EscapeTree next = EscapeTree::none(graph);
  IdVector<SwitchId, std::uint8_t> listed(graph.switches.size());
  SinkTree rooted_from(graph);
  SinkTree rooted_to(graph);
  for (const SwitchId sw : listed.ids()) {
    if (listed[sw] != 0) continue;
    const SwitchId root = middle_of(graph, to, sw);
    from.root_at(graph, root, rooted_from);
    to.root_at(graph, root, rooted_to);
    walk_island(graph, rooted_from, rooted_to, listed, next);
  }
  return next;
}

std::optional<EscapeTree> grow_tree(const SwitchGraph& graph, const TreeWish& wish,
                                    const EscapeTree::Admit& admit) {
  EscapeTree tree = EscapeTree::none(graph);
  const std::size_t count = graph.switches.size();
  IdVector<SwitchId, std::uint8_t> joined(count);
  std::minstd_rand random(wish.variant + 1);
  random.discard(1);
  using Offer = std::tuple<unsigned, std::uint_fast32_t, LinkId>;  // distance first
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  const auto join = [&](SwitchId sw, unsigned distance) {
    joined[sw] = 1;
    // Switches that prefer the same neighbours make a tree with few inner switches.
    const auto liking = random();
    for (const LinkId link : graph.links_from(sw)) {
      const bool is_liked = (wish.model.contains[link] != 0) != wish.avoid;
      if (joined[graph.links[link].to] == 0)
        offers.emplace(distance + (is_liked ? 1 : 3), liking, link);
    }
  };
  const std::size_t first = count == 0 ? 0 : random() % count;
  for (std::size_t i = 0; i < count; ++i) {
    const auto start = static_cast<SwitchId>((first + i) % count);
    if (joined[start] != 0) continue;
    for (join(wish.variant % 2 == 0 ? middle_of(graph, wish.model, start) : start, 0);
         !offers.empty();) {
      const auto [distance, liking, link] = offers.top();
      offers.pop();
      if (joined[graph.links[link].to] != 0 || !admit(tree.turns_with(graph, link))) continue;
      tree.add(graph, link);
      join(graph.links[link].to, distance);
    }
    const auto leaves_tree = [&](const Link& link) { return joined[link.from] != joined[link.to]; };
    if (std::ranges::any_of(graph.links, leaves_tree)) return std::nullopt;
  }
  return tree;
}

}  // namespace osmlash
