// A sink tree in the making, whose routes all lie in the channel dependency graph. Every try_
// function may add dependencies to that graph, even where it fails in the end.
#pragma once

#include "routing/cdg/channel_dependency_graph.h"
#include "routing/passes/return_routes.h"
#include "routing/paths/wavefront.h"

namespace osmlash {

struct TreeGoal {
  SwitchId root{};
  std::span<const Layer> layer_of;        // per switch
  std::span<const LayerSet> transit{};    // per switch: layers that routes behind it may need
  ReturnRoutes* return_routes = nullptr;  // null: pairs keep their layers

  LayerSet transit_at(SwitchId sw) const {
    return transit.empty() ? LayerSet{0} : transit[raw(sw)];
  }
};

class LayeredTree {
 public:
  using Candidate = Wavefront::Candidate;

  LayeredTree(const Network& network, const LinkLoads& loads, ChannelDependencyGraph& cdg,
              float focus);

  void start(const TreeGoal& goal);
  const TreeGoal& goal() const { return goal_; }
  Wavefront& front() { return front_; }
  const SinkTree& sink_tree() const { return front_.tree(); }
  Layer layer_of(SwitchId sw) const { return state_[sw].layer; }

  // The links from neighbours that have joined within these depths: the shortest first, and of
  // those the cheapest. Valid until the next call.
  std::span<Candidate> candidates(SwitchId sw, unsigned min_depth, unsigned max_depth);

  // The switch joins if its own route fits, and routes in the `transit` layers can pass it.
  bool try_attach(SwitchId sw, Candidate candidate, LayerSet transit);
  bool try_attach(SwitchId sw, LinkId link) {
    return try_attach(sw, front_.candidate_over(link), 0);
  }
  // By the first that fits, in any layer that the goal allows, and with its transit if it can.
  bool try_attach_any(SwitchId sw, std::span<const Candidate> candidates);
  // For a route that is known to fit.
  void attach(SwitchId sw, LinkId link) {
    join(sw, front_.candidate_over(link), goal_.layer_of[raw(sw)], 0);
  }

  // Lets routes that started elsewhere go on over this link, in all these layers.
  bool try_transit(LinkId link, LayerSet layers);
  // Gives a switch another link, one that suits its present routes and also one more that arrives
  // over `onward`.
  bool try_reparent(SwitchId sw, LinkId onward);

 private:
  struct State {
    LayerSet open = 0;     // layers that hold every turn from this switch's link to the root
    LayerSet blocked = 0;  // layers that refuse one of those turns
    Layer layer = 0;
  };

  bool try_other_layer(SwitchId sw, Candidate candidate, LayerSet transit);
  bool try_first_link(LinkId link, Layer layer);
  bool try_open(SwitchId sw, Layer layer);
  void join(SwitchId sw, Candidate candidate, Layer layer, LayerSet transit);

  const SwitchGraph* graph_;
  ChannelDependencyGraph* cdg_;
  Wavefront front_;
  TreeGoal goal_;
  IdVector<SwitchId, State> state_;
  std::vector<Candidate> candidates_;
  std::vector<SwitchId> chain_;
};

}  // namespace osmlash
