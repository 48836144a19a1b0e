// What the grower does after cables are lost. It looks only at the switches behind them, at their
// neighbours, and at the routes of those.
#include <algorithm>

#include "base/limits.h"
#include "routing/grower.h"

namespace osmlash {
namespace {

// Beyond this, growing the whole tree again is the quicker way.
constexpr unsigned most_passes = 16;
// These can all move for less than it costs to make the fallback tree.
constexpr std::size_t few_orphans = 4;

}  // namespace

bool Grower::mend(const Growth& growth, const Orphans& orphans, unsigned detour) {
  growth_ = &growth;
  restart();
  const auto distance = distances_->from(growth.root);
  std::ranges::copy_if(orphans.all(), std::back_inserter(declined_),
                       [&](SwitchId sw) { return distance[raw(sw)] != unreachable; });
  const auto has_joined = [&](SwitchId sw) { return front_.has_joined(sw); };
  if (detour > 0 && declined_.size() > few_orphans) {
    const SwitchId top = declined_.front();
    if (!adopt(top, orphans, distance[raw(top)] + detour)) leave_over_fallback(top, orphans);
  }
  for (unsigned pass = 0; pass < most_passes && !declined_.empty(); ++pass) {
    for (const SwitchId sw : declined_) adopt_with_parents(sw, orphans, detour);
    if (std::erase_if(declined_, has_joined) > 0) continue;
    if (detour >= limits::repair_detour) break;
    detour = std::max(1U, 2 * detour);
  }
  return declined_.empty();
}

// The fallback tree's turns are in the layers, so an orphan can leave along it where no other way
// fits, and then the orphans behind it keep their links.
void Grower::leave_over_fallback(SwitchId sw, const Orphans& orphans) {
  const Tree& fallback = growth_->fallback();
  std::vector<SwitchId> way;
  for (; orphans.contains(sw); sw = fallback.parent[sw]) way.push_back(sw);
  join_if_standing(sw, orphans);
  for (; !way.empty(); way.pop_back()) {
    const SwitchId next = way.back();
    if (!take(next, front_.offer_from(fallback.parent[next], fallback.via[next]), 0)) return;
  }
}

// A parent that follows its child out lets all its other children keep their links.
void Grower::adopt_with_parents(SwitchId sw, const Orphans& orphans, unsigned detour) {
  const auto distance = distances_->from(growth_->root);
  while (orphans.contains(sw) && !front_.has_joined(sw) &&
         adopt(sw, orphans, distance[raw(sw)] + detour)) {
    if (const LinkId old = orphans.via(sw); old != no_link) sw = front_.source_of(old);
  }
}

// Gives an orphan a route of at most `longest` hops: over its old link, or else the shortest.
bool Grower::adopt(SwitchId sw, const Orphans& orphans, unsigned longest) {
  const LinkId old = orphans.via(sw);
  if (old != no_link && front_.depth(front_.source_of(old)) < longest &&
      take(sw, front_.offer_from(front_.source_of(old), old), wish_of(sw))) {
    return true;
  }
  const auto distance = distances_->from(growth_->root);
  for (const LinkId out : graph_->links_from(sw)) {
    const SwitchId neighbour = graph_->links[out].to;
    if (distance[raw(neighbour)] < longest) join_if_standing(neighbour, orphans);
  }
  collect_offers(sw, 0, longest - 1);
  const auto kept = std::ranges::find(offers_, old, Wavefront::link_of);
  if (kept != offers_.end()) std::rotate(offers_.begin(), kept, kept + 1);
  return take_any(sw, wish_of(sw));
}

// Puts a switch that kept its route on the tree, with that route.
void Grower::join_if_standing(SwitchId sw, const Orphans& orphans) {
  if (orphans.contains(sw)) return;
  chain_.clear();
  for (; !front_.has_joined(sw); sw = front_.source_of(orphans.via(sw))) {
    if (orphans.via(sw) == no_link || chain_.size() == hold_.size()) {
      throw std::runtime_error("the earlier routing had a route that led nowhere");
    }
    chain_.push_back(sw);
  }
  for (; !chain_.empty(); chain_.pop_back()) {
    const SwitchId child = chain_.back();
    const LinkId link = orphans.via(child);
    join(child, front_.offer_from(front_.source_of(link), link), growth_->layer_of[raw(child)], 0);
  }
}

}  // namespace osmlash
