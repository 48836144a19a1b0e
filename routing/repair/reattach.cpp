#include "routing/repair/reattach.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash {
namespace {

struct Reattachment {
  // The escape tree's turns are in the layers, so an orphan can leave along it where no other way
  // fits, and then the orphans behind it keep their links.
  void leave_over(const SinkTree& escape, SwitchId sw) {
    std::vector<SwitchId> way;
    for (; orphans.contains(sw); sw = escape.parent[sw]) way.push_back(sw);
    attach_if_intact(sw);
    while (!way.empty() && tree.try_attach(way.back(), escape.via[way.back()])) way.pop_back();
  }

  // A parent that follows its child out lets all its other children keep their links.
  void attach_with_parents(SwitchId sw, unsigned detour) {
    while (orphans.contains(sw) && !front.has_joined(sw) && try_attach(sw, detour)) {
      if (const LinkId old = orphans.via(sw); old != no_link) sw = front.source_of(old);
    }
  }

  // Over its old link, or else the shortest.
  bool try_attach(SwitchId sw, unsigned detour) {
    const unsigned longest = distance[raw(sw)] + detour;
    const LinkId old = orphans.via(sw);
    if (old != no_link && front.depth(front.source_of(old)) < longest &&
        tree.try_attach(sw, front.candidate_over(old), tree.goal().transit_at(sw))) {
      return true;
    }
    for (const LinkId out : graph.links_from(sw)) {
      const SwitchId neighbour = graph.links[out].to;
      if (distance[raw(neighbour)] < longest) attach_if_intact(neighbour);
    }
    const auto candidates = tree.candidates(sw, 0, longest - 1);
    std::ranges::sort(candidates, {}, [&](Wavefront::Candidate one) {
      return std::tuple(front.depth_of(one),
                        Wavefront::cost_of(one) + jitter(Wavefront::link_of(one)), one);
    });
    const auto kept = std::ranges::find(candidates, old, Wavefront::link_of);
    if (kept != candidates.end()) std::rotate(candidates.begin(), kept, kept + 1);
    return tree.try_attach_any(sw, candidates);
  }

  // Without it the least change of load would break ties another way, and one more fault would move
  // the routes around all earlier ones. It depends only on the destination's and the link's places.
  float jitter(LinkId id) const {
    const Link& link = graph.links[id];
    std::uint64_t mixed = 0;
    for (const std::uint64_t part :
         {raw(graph.switches[tree.goal().root].guid) + raw(orphans.root_port()),
          raw(graph.switches[link.to].guid) + raw(link.to_port), std::uint64_t{0}}) {
      mixed = (mixed ^ mixed >> 32 ^ part) * 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio
    }
    return jitter_range * static_cast<float>(mixed >> 40) * 0x1p-24F;
  }

  // Puts a switch that kept its route on the tree, with that route.
  void attach_if_intact(SwitchId sw) {
    if (orphans.contains(sw)) return;
    for (; !front.has_joined(sw); sw = front.source_of(orphans.via(sw))) {
      if (orphans.via(sw) == no_link || chain.size() == distance.size()) {
        throw std::runtime_error("the earlier routing had a route that led nowhere");
      }
      chain.push_back(sw);
    }
    for (; !chain.empty(); chain.pop_back()) tree.attach(chain.back(), orphans.via(chain.back()));
  }

  const SwitchGraph& graph;
  const Orphans& orphans;
  std::span<const std::uint16_t> distance;
  LayeredTree& tree;
  float jitter_range;
  Wavefront& front = tree.front();
  std::vector<SwitchId> chain{};
};

}  // namespace

bool try_reattach(const Network& network, const TreeGoal& goal, const Orphans& orphans,
                  unsigned detour, float jitter_range, TreeSearch& search, LayeredTree& tree) {
  tree.start(goal);
  Reattachment work{network.graph, orphans, network.distances.from(goal.root), tree, jitter_range};
  std::vector<SwitchId> left;
  std::ranges::copy_if(orphans.all(), std::back_inserter(left),
                       [&](SwitchId sw) { return work.distance[raw(sw)] != unreachable; });
  if (detour > 0 && left.size() > tuning::few_orphans && !work.try_attach(left.front(), detour)) {
    work.leave_over(search.escape_routes(goal.root), left.front());
  }
  for (unsigned pass = 0; pass < tuning::max_orphan_passes && !left.empty(); ++pass) {
    for (const SwitchId sw : left) work.attach_with_parents(sw, detour);
    if (std::erase_if(left, [&](SwitchId sw) { return work.front.has_joined(sw); }) > 0) continue;
    if (detour >= limits::repair_detour) break;
    detour = std::max(1U, 2 * detour);
  }
  return left.empty();
}

}  // namespace osmlash
