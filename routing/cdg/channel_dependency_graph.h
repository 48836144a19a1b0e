// The channel dependency graph of Dally and Seitz, kept acyclic. A channel is a link and a VL, and
// depends on another if some packet holds it while it waits for the other.
//
// Under every layer's rule a packet changes its VL only to leave the entry VL, so a dependency
// between two VLs is in no cycle. What is stored is the rest: for each turn, the layers on whose VL
// it is a dependency.
#pragma once

#include "routing/cdg/channel_order.h"
#include "routing/model/sink_tree.h"

namespace osmlash {

class ChannelDependencyGraph {
 public:
  // Starts with no dependency, and with one topological order for each layer.
  ChannelDependencyGraph(const Network& network, LayerScheme scheme, const ChannelOrder& order);

  const LayerScheme& scheme() const { return scheme_; }
  LayerSet accepting(LinkId first, LinkId second) const { return marks(first, second).accepted; }
  // The layers in which the turn is known to close a cycle.
  LayerSet refusing(LinkId first, LinkId second) const { return marks(first, second).refused; }

  bool ascends(LinkId first, LinkId second, LayerSet layers) const {
    for (const Layer layer : LayersIn{layers}) {
      if (!layers_[layer].ascends(first, second)) return false;
    }
    return true;
  }

  // Adds the dependency to each layer in turn, and stops with false where it would close a cycle.
  bool try_add(LinkId first, LinkId second, LayerSet layers) {
    return (layers & ~accepting(first, second)) == 0 || search_and_add(first, second, layers);
  }
  // All of them or none.
  bool try_add_all(std::span<const Turn> turns, LayerSet layers);
  // Searches may take this many more steps. After that only turns that fit the ranks are added.
  void allow_steps(std::uint64_t steps) { steps_left_ = frozen_ ? 0 : steps; }
  // No search ever again.
  void freeze_order() {
    frozen_ = true;
    steps_left_ = 0;
  }
  // Refuses the turn to further routes. It stays a dependency if it is one.
  void bar(LinkId first, LinkId second, LayerSet layers);
  // Drops every other dependency, and forgets all refusals.
  void keep_only(const TurnLayers& kept);

  ChannelOrder order() const;
  // Links visited by all searches so far.
  std::uint64_t steps() const {
    std::uint64_t sum = 0;
    for (const AcyclicLayer& layer : layers_) sum += layer.steps();
    return sum;
  }

 private:
  struct Marks {
    LayerSet accepted = 0;
    LayerSet refused = 0;
  };

  const Marks& marks(LinkId first, LinkId second) const {
    return marks_[network_->turns.id(first, second)];
  }
  bool search_and_add(LinkId first, LinkId second, LayerSet layers);

  const Network* network_;
  LayerScheme scheme_;
  IdVector<TurnId, Marks> marks_;
  std::vector<AcyclicLayer> layers_;
  std::uint64_t steps_left_ = UINT64_MAX;
  bool frozen_ = false;
};

// The dependencies that the routes of one sink tree make.
class TreeDependencies {
 public:
  // For each switch, the layers in which its link depends on its parent's.
  std::span<const LayerSet> of(const SinkTree& tree, std::span<const Layer> layer_of,
                               const LayerScheme& scheme);

  // Calls visit(first, second, layers) for each.
  template <class Visit>
  void for_each(const SinkTree& tree, std::span<const Layer> layer_of, const LayerScheme& scheme,
                Visit visit) {
    of(tree, layer_of, scheme);
    for (const SwitchId sw : tree.branches()) {
      const SwitchId parent = tree.parent[sw];
      if (layers_[sw] != 0 && parent != tree.root)
        visit(tree.via[parent], tree.via[sw], layers_[sw]);
    }
  }

 private:
  IdVector<SwitchId, LayerSet> layers_;
};

}  // namespace osmlash
