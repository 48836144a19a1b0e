// The searches take 64 dependencies at a time, so their cost follows the number of channels.
#include "verify/credit_loop.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash::verify {
namespace {

using ChannelSet = IdVector<Vl, LinkSet>;

ChannelSet no_channels(const DependencyGraph& dependencies) {
  ChannelSet none(raw(drop_vl), LinkSet(dependencies.switch_graph()));
  return none;
}

// The first channel on which `held` depends that is in the set, or with `inside` false, is not.
std::optional<Channel> first_wanted(const DependencyGraph& dependencies, Channel held,
                                    const ChannelSet& set, bool inside) {
  const SwitchGraph& graph = dependencies.switch_graph();
  const SwitchId at = graph.links[held.link].to;
  for (unsigned vls = dependencies.wanted_after(held.vl); vls != 0; vls &= vls - 1) {
    const auto vl = static_cast<Vl>(std::countr_zero(vls));
    const auto wanted = dependencies.links_wanted(held, vl);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::uint64_t members = set[vl].word(at, i);
      const LinkWord found{i, wanted[i] & (inside ? members : ~members)};
      if (found.bits == 0) continue;
      const auto bit = static_cast<std::size_t>(std::countr_zero(found.bits));
      return Channel{found.link(graph.switches[at], bit), vl};
    }
  }
  return std::nullopt;
}

// The targets of the first back edges of a depth-first search.
std::vector<Channel> channels_on_cycles(const DependencyGraph& dependencies,
                                        std::span<const std::uint64_t> acyclic) {
  ChannelSet seen = no_channels(dependencies);
  ChannelSet on_path = seen;
  std::vector<Channel> path;
  std::vector<Channel> found;
  const auto enter = [&](Channel channel) {
    if (!seen[channel.vl].insert(channel.link)) return;
    on_path[channel.vl].insert(channel.link);
    path.push_back(channel);
    const auto back = first_wanted(dependencies, channel, on_path, true);
    if (!back || found.size() == limits::max_loop_searches) return;
    if (std::ranges::find(found, *back) == found.end()) found.push_back(*back);
  };
  for (const Vl vl : seen.ids()) {
    if (dependencies.wanted_after(vl) == 0) continue;
    for (const LinkId link : dependencies.switch_graph().links.ids()) {
      // A cycle must pass a dependency that is new.
      if (!acyclic.empty() && !dependencies.has_grown({link, vl}, acyclic)) continue;
      for (enter({link, vl}); !path.empty();) {
        if (const auto next = first_wanted(dependencies, path.back(), seen, false)) {
          enter(*next);
        } else {
          on_path[path.back().vl].erase(path.back().link);
          path.pop_back();
        }
      }
    }
  }
  return found;
}

// A breadth-first search. There must be such a cycle.
std::vector<LoopStep> shortest_cycle_through(const DependencyGraph& dependencies, Channel start) {
  struct Reached {
    Channel channel;
    std::size_t from;
  };
  ChannelSet seen = no_channels(dependencies);
  std::vector<Reached> queue{{start, 0}};
  for (std::size_t i = 0;; ++i) {
    while (const auto next = first_wanted(dependencies, queue.at(i).channel, seen, false)) {
      seen[next->vl].insert(next->link);
      queue.push_back({*next, i});
      if (*next != start) continue;
      std::vector<LoopStep> cycle;
      for (std::size_t at = queue.size() - 1; at != 0;) {
        at = queue[at].from;
        cycle.push_back({queue[at].channel.link, queue[at].channel.vl, {}, {}});
      }
      std::ranges::reverse(cycle);
      return cycle;
    }
  }
}

}  // namespace

std::vector<LoopStep> find_credit_loop(const DependencyGraph& dependencies,
                                       std::span<const std::uint64_t> acyclic) {
  std::vector<LoopStep> shortest;
  for (const Channel start : channels_on_cycles(dependencies, acyclic)) {
    std::vector<LoopStep> cycle = shortest_cycle_through(dependencies, start);
    if (shortest.empty() || cycle.size() < shortest.size()) shortest = std::move(cycle);
  }
  return shortest;
}

}  // namespace osmlash::verify
