#include "maintenance/hold_budget.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace osmlash {

void HoldBudget::grant(PortRef at, Hold hold) {
  for (const LinkId link : links_at(at)) taken_.insert({link, seen_.graph.links[link].reverse});
  holds_.emplace_back(at, std::move(hold));
}

std::vector<PortRef> HoldBudget::cables() {
  const SwitchGraph& graph = seen_.graph;
  for (auto& [at, hold] : std::exchange(asked_, {})) {
    hold.is_capped =
        !std::ranges::all_of(links_at(at), [&, is_cable = hold.part.is_cable()](LinkId id) {
          const Link& link = graph.links[id];
          return taken_.contains(id) ||
                 (fits(link.to, link.reverse) && (!is_cable || fits(link.from, id)));
        });
    if (hold.is_capped) {
      holds_.emplace_back(at, std::move(hold));
    } else {
      grant(at, std::move(hold));
    }
  }
  std::vector<PortRef> ends;
  for (const LinkId id : taken_)
    ends.push_back({graph.switches[graph.links[id].from].node, graph.links[id].from_port});
  return ends;
}

std::vector<Hold> HoldBudget::holds(std::span<const PortRef> avoided) const {
  std::set<LinkId> unused;
  for (const PortRef end : avoided) {
    for (const LinkId link : links_at(end)) unused.insert({link, seen_.graph.links[link].reverse});
  }
  std::vector<Hold> holds;
  for (const auto& [at, hold] : holds_) {
    const std::vector<LinkId> links = links_at(at);
    const auto used = std::ranges::count_if(links, [&](LinkId id) { return !unused.contains(id); });
    holds.push_back(hold);
    holds.back().is_needed = links.empty() || used > (hold.part.is_cable() ? 0 : 1);
  }
  return holds;
}

std::vector<LinkId> HoldBudget::links_at(PortRef at) const {
  const SwitchId sw = seen_.graph.switch_of[at.node];
  std::vector<LinkId> links;
  if (sw == no_switch) return links;
  for (const LinkId link : seen_.graph.links_from(sw)) {
    if (at.port == PortNumber{0} || seen_.graph.links[link].from_port == at.port)
      links.push_back(link);
  }
  return links;
}

bool HoldBudget::fits(SwitchId sw, LinkId link) const {
  double all = 0;
  double held = 0;
  for (const LinkId id : seen_.graph.links_from(sw)) {
    all += seen_.graph.links[id].mbps;
    if (taken_.contains(id)) held += seen_.graph.links[id].mbps;
  }
  return held == 0 || held + seen_.graph.links[link].mbps <= limits::max_held_share * all;
}

}  // namespace osmlash
