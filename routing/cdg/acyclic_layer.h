// The dependencies among the channels of one VL, kept free of cycles as they grow.
//
// Ranks are a topological order: every turn in the layer leads to a higher one. A new turn that
// does so too needs no search. For any other, one search runs forward from its second link and one
// backward from its first, in step, and only between their ranks. If they meet, the turn would
// close a cycle. Otherwise the side that ran out first is re-ranked past the other, so the cost is
// that of the smaller side.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

struct Turn {
  LinkId first;
  LinkId second;
};

using LinkRanks = IdVector<LinkId, std::int64_t>;

class AcyclicLayer {
 public:
  AcyclicLayer(const SwitchGraph& graph, LinkRanks ranks);

  bool ascends(LinkId first, LinkId second) const { return ranks_[first] < ranks_[second]; }
  // Adds the turn, unless it would close a cycle.
  bool add(LinkId first, LinkId second);
  void remove(LinkId first, LinkId second);
  // Empties the set and keeps the ranks.
  void clear();

  const LinkRanks& ranks() const { return ranks_; }
  // Links visited by all searches so far: a measure of work that is the same on every machine.
  std::uint64_t steps() const { return steps_; }

 private:
  // One direction of search. Bit i of a link's words is the i-th link of the switch that the search
  // stands at: a link that leaves it when going forward, that link's reverse when going backward.
  struct Side {
    std::vector<std::uint64_t> neighbours;  // per link
    std::vector<std::uint64_t> seen;        // per switch
    std::vector<SwitchId> touched;
    std::vector<LinkId> found;
    std::size_t expanded = 0;
    std::int64_t fence = 0;  // the nearest rank that was met outside the searched range
  };

  template <bool Forward>
  bool expand(std::int64_t bound);
  bool make_ascend(LinkId first, LinkId second);
  void start(Side& side, LinkId link, std::int64_t fence);
  void rerank(std::vector<LinkId>& links, std::int64_t low, std::int64_t high);
  void spread_ranks();
  void set_bit(std::vector<std::uint64_t>& rows, LinkId row, LinkId column, bool value) const;

  const SwitchGraph* graph_;
  std::size_t words_ = 1;
  LinkRanks ranks_;
  Side forward_;
  Side backward_;
  IdVector<LinkId, std::uint8_t> found_by_;  // 0, or 1 for forward and 2 for backward
  std::uint64_t steps_ = 0;
};

}  // namespace osmlash
