// The graph that is routed. A turn is a link and a link that leaves its far end.
//
// Routes are grown outward from their destination, so in all of routing/ a link stands for the
// traffic that flows against it. Reversing every link neither makes nor breaks a cycle.
#pragma once

#include "routing/model/distances.h"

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

struct Network {
  explicit Network(const SwitchGraph& routed) : graph(routed), distances(routed), turns(routed) {}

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
  Distances distances;
  Turns turns;
};

}  // namespace osmlash
