// The graph that is routed. A turn is a link and a link that leaves its far end.
//
// Routes are grown outward from their destination, so in all of routing/ a link stands for the
// traffic that flows against it. Reversing every link neither makes nor breaks a cycle.
#pragma once

#include <algorithm>
#include <cmath>

#include "routing/model/distances.h"
#include "routing/model/tuning.h"

namespace osmlash {

enum class TurnId : std::uint32_t {};

// Numbers the turns so that all those after one link are neighbours in memory.
class Turns {
 public:
  explicit Turns(const SwitchGraph& graph) : offset_(graph.links.size()) {
    for (const LinkId link : graph.links.ids()) {
      const Switch& at = graph.switches[graph.links[link].to];
      offset_[link] = count_ - at.first_link;  // may wrap; id() wraps it back
      count_ += at.link_count;
    }
  }

  std::size_t size() const { return count_; }
  TurnId id(LinkId first, LinkId second) const { return TurnId{offset_[first] + raw(second)}; }

 private:
  IdVector<LinkId, std::uint32_t> offset_;
  std::uint32_t count_ = 0;
};

// How many threads are worth starting to go through this many forwarding entries.
inline unsigned threads_worth(std::size_t entries, unsigned limit) {
  return static_cast<unsigned>(
      std::clamp<std::size_t>(entries / tuning::entries_per_thread, 1, limit));
}

// As std::max(0, x), for which compilers emit a branch.
inline float positive_part(float x) { return (x + std::abs(x)) / 2; }

// 1 for the fastest links, and for those whose speed is unknown.
inline IdVector<LinkId, float> slowness_of_links(const SwitchGraph& graph) {
  std::uint32_t fastest = 1;
  for (const Link& link : graph.links) fastest = std::max(fastest, link.mbps);
  IdVector<LinkId, float> slowness;
  for (const Link& link : graph.links) {
    slowness.push_back(
        link.mbps == 0 ? 1 : static_cast<float>(fastest) / static_cast<float>(link.mbps));
  }
  return slowness;
}

struct Network {
  explicit Network(const SwitchGraph& routed, unsigned thread_limit = 1)
      : graph(routed),
        threads(thread_limit),
        distances(routed, threads_for(routed.switches.size())),
        turns(routed) {}

  bool is_large() const { return graph.switches.size() > tuning::most_switches_for_all_passes; }
  // For this many columns of the forwarding tables.
  unsigned threads_for(std::size_t columns) const {
    return threads_worth(columns * graph.switches.size(), threads);
  }

  // Calls visit(first, second, turn) for every turn.
  template <class Visit>
  void for_each_turn(Visit visit) const {
    for (const LinkId first : graph.links.ids()) {
      for (const LinkId second : graph.links_from(graph.links[first].to)) {
        visit(first, second, turns.id(first, second));
      }
    }
  }

  const SwitchGraph& graph;
  unsigned threads;
  Distances distances;
  Turns turns;
};

}  // namespace osmlash
