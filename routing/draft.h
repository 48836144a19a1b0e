// A routing in the making, and the steps that improve it.
#pragma once

#include <optional>
#include <vector>

#include "routing/grower.h"
#include "routing/routing.h"

namespace osmlash {

// A column of the forwarding tables that stands for `receivers` host LIDs.
struct Destination {
  SwitchId root{};
  Lid lid{};
  std::int32_t receivers = 1;
};

// A backbone that all layers share suits every pair, so a repair can always fall back on it.
// Separate ones leave room for shorter paths.
enum class Backbones : std::uint8_t { Shared, Separate };

struct Draft {
  // Starts with no routes but each endpoint's entry in its own switch.
  Draft(const SwitchGraph& graph, const Turns& turns, const Distances& distances);

  // Works on one tree for each switch with hosts, counting each such switch once. That is quicker,
  // lets pairs of switches change layers, and gives the same layers when some hosts are off.
  void work_per_switch();
  // Works on one tree for each host LID. They start as copies, if the work was per switch.
  void work_per_lid();
  void forget_routes();

  // Routes each destination anew, on shortest paths, with no regard for layers.
  void balance_freely(float focus);
  // Starts new layers that hold only the backbone. The routes no longer fit them.
  void start_layers(LayerShape shape);
  // Adds layers. The routes, which must fit a single layer, stay in the first.
  void widen_layers(LayerShape shape, Backbones kind);
  // Routes each destination anew within the layers. After this the routes fit.
  void balance_in_layers(float focus);
  // Renews the layers' allowance for cycle searches.
  void allow_search();
  // Makes room in the layers.
  void drop_unused_turns();
  // Gives routes to the switches' own LIDs that lack them.
  void route_switch_lids();
  Routing finish() &&;

  // Mean length of host-to-host paths over the shortest possible.
  double stretch();

  const Tree& read(const Destination& destination);
  // Along the first layer's backbone.
  const Tree& backbone_tree(SwitchId root);
  // New layers that hold only the backbones.
  void make_layers(LayerShape shape, const std::vector<LinkRanks>& ranks);
  // Adds the turns of the tree that layers of this shape must hold.
  void mark_needed_turns(const Tree& tree, const LayerShape& shape, TurnUse& use);
  // Calls visit(first, second, layers) for each turn of the tree that some layers must hold.
  template <class Visit>
  void for_each_needed_turn(const Tree& tree, const LayerShape& shape, Visit visit) {
    find_needed_layers(tree, pair_layers.with(tree.root), shape, needed_);
    for (const SwitchId sw : tree.branches()) {
      const SwitchId parent = tree.parent[sw];
      if (needed_[sw] == 0 || parent == tree.root) continue;
      visit(tree.via[parent], tree.via[sw], needed_[sw]);
    }
  }

  const SwitchGraph* graph;
  const Turns* turns;
  const Distances* distances;
  TreeCodec codec;
  ForwardingTables forwarding;
  std::vector<Destination> destinations;
  Loads loads;
  std::vector<Backbone> backbones;
  std::optional<Layers> layers;
  PairLayers pair_layers;
  bool routed = false;
  bool per_switch = false;

 private:
  void recount(Senders senders);
  std::vector<LinkRanks> choose_backbones(unsigned count);

  IdVector<SwitchId, std::int64_t> hops_from_all_hosts_;  // on shortest paths
  bool fits_ = false;
  Tree tree_;
  Tree backbone_tree_;
  IdVector<SwitchId, LayerSet> needed_;
};

// The senders that a switch really has: its host ports.
Senders hosts_of(const SwitchGraph& graph);

}  // namespace osmlash
