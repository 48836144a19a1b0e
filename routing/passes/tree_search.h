// Grows a whole sink tree within the layers.
//
// A switch takes the cheapest of its shortest links that fits. If none fits it waits for a longer
// one. A switch that is left over gets two more chances: a neighbour changes its own link to suit
// it, or else it is pinned to a tree that is known to fit, and the search starts again. Pins only
// accumulate, so at worst the result is that tree.
#pragma once

#include <functional>
#include <stdexcept>

#include "routing/cdg/escape_tree.h"
#include "routing/passes/layered_tree.h"

namespace osmlash {

// The escape tree is the first layer's, and a pair of another layer may not fit it.
struct NoEscape : std::runtime_error {
  NoEscape() : std::runtime_error("the escape tree does not fit the layers") {}
};

class TreeSearch {
 public:
  // May attach a switch, or make it wait, before the search looks at its links.
  enum class Choice : std::uint8_t { Attached, Waits, Open };
  using Preference = std::function<Choice(SwitchId)>;

  TreeSearch(const SwitchGraph& graph, const EscapeTree& escape_tree, LayeredTree& tree);

  // Pins go to `fitting`, or without it to the escape tree. Throws NoEscape.
  const SinkTree& grow(const TreeGoal& goal, const SinkTree* fitting = nullptr,
                       const Preference& preference = {});
  // Valid until the next call of either function.
  const SinkTree& escape_routes(SwitchId root);

 private:
  void spread(const Preference& preference);
  bool try_settle(SwitchId sw, const Preference& preference);
  bool try_pinned_link(SwitchId sw);
  bool rescue_stranded();
  void pin_stranded();

  const SwitchGraph& graph_;
  const EscapeTree& escape_tree_;
  LayeredTree& tree_;
  Wavefront& front_;
  SinkTree escape_routes_;
  const SinkTree* fitting_ = nullptr;
  IdVector<SwitchId, std::uint8_t> pinned_;
  std::vector<SwitchId> stranded_;
};

}  // namespace osmlash
