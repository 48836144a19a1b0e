#include "routing/schedule/schedule.h"

#include <algorithm>
#include <functional>

#include "routing/schedule/bridge.h"
#include "routing/schedule/entries.h"
#include "routing/schedule/tree_walk.h"
#include "routing/schedule/write_order.h"

namespace osmlash {
namespace {

// In the order of their LIDs.
std::vector<Destination> differing(const SwitchGraph& graph, const ForwardingTables& a,
                                   const ForwardingTables& b) {
  std::vector<Destination> found;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) {
      if (a.agrees_on(lid, b)) continue;
      found.push_back({end.at, lid, end.is_host() ? 1 : 0});
    }
  }
  std::ranges::sort(found, {}, &Destination::lid);
  return found;
}

bool all_ascend(const SwitchGraph& graph, const Layering& layering, const ChannelOrder& order,
                const ForwardingTables& tables, std::span<const Destination> destinations) {
  Entries entries(graph, layering);
  return std::ranges::all_of(destinations, [&](const Destination& to) {
    unsigned descending = 0;
    entries.read(to.root, tables.toward(to.lid));
    entries.for_each_dependency([&](LinkId first, LinkId second, LayerSet layers) {
      descending |= layers & ~unsigned{ascending_layers(order, first, second)};
    });
    return descending == 0;
  });
}

void keep_common(EscapeTree& tree, const EscapeTree& other) {
  std::ranges::transform(tree.contains, other.contains, tree.contains.begin(), std::ranges::min);
}

// The tables on their way, and the batches that have led to them.
class Journey {
 public:
  Journey(const Network& network, const ForwardingTables& held, Layering during,
          const Routing& target)
      : network_(network), during_(std::move(during)), target_(target) {
    stand_at(held.shared());
  }

  bool starts_in_a_loop() const { return !order_; }
  OrderedWrites result() && { return {std::move(during_.escape_trees), std::move(batches_)}; }

  // A spanning tree that goes with the present tables, and is as like the given ones as may be.
  std::optional<EscapeTree> fitting_tree(const EscapeTree& old) const {
    Layers layers = builder().present_layers();
    EscapeTree tree = during_.escape_trees.front();
    const EscapeTree& wanted = target_.layering.escape_trees.front();
    const bool spans = tree.reconnect(
        network_.graph,
        [&](LinkId link) { return -2 * old.contains[link] - wanted.contains[link]; },
        [&](std::span<const Turn> turns) { return layers.cdg.try_add_all(turns, only(0)); });
    return spans ? std::optional(std::move(tree)) : std::nullopt;
  }

  // One bridge serves as many swaps as have no cycle together.
  bool try_swaps(EscapeTree tree, std::span<const CableSwap> swaps) {
    const SwitchGraph& graph = network_.graph;
    const std::size_t most =
        std::clamp(tuning::tree_bridge_entries / (graph.switches.size() * graph.lid_limit),
                   tuning::min_tree_bridges, tuning::max_tree_bridges);
    for (std::size_t built = 0; !swaps.empty(); ++built) {
      if (built == most) return false;
      const std::vector<EscapeTree> first{tree};
      Layers passed(network_, {during_.scheme, {}, first}, *order_);
      TurnLayers turns(network_.turns.size());
      for (; !swaps.empty(); swaps = swaps.subspan(1)) {
        const CableSwap swap = swaps.front();
        EscapeTree next = tree;
        swap.apply(graph, next);
        const std::vector<Turn> added = next.turns_with(graph, swap.in);
        if (!passed.cdg.try_add_all(added, only(0))) break;
        for (const Turn turn : added) turns[network_.turns.id(turn.first, turn.second)] = only(0);
        tree = std::move(next);
      }
      const BridgeBuilder bridges = builder();
      const auto bridge = bridges.conform_to(bridges.order_admitting(first, turns, *order_), first);
      if (bridge && !try_cross(*bridge)) return false;
    }
    return true;
  }

  bool try_finish() {
    const std::vector<EscapeTree>& trees = target_.layering.escape_trees;
    const TurnLayers target_turns = dependencies_of(network_, during_, target_.forwarding);
    for (unsigned built = 0;; ++built) {
      TurnLayers turns = target_turns;
      std::ranges::transform(turns, turns_, turns.begin(), std::bit_or<LayerSet>{});
      if (const auto common = topological_order(network_, during_.scheme, turns)) {
        return try_move(target_.forwarding, *common);
      }
      if (built == tuning::max_bridges) return false;
      const BridgeBuilder bridges = builder();
      const ChannelOrder ahead = bridges.order_admitting(trees, target_turns, target_.order);
      auto bridge = bridges.conform_to(ahead, trees);
      if (!bridge) {
        // The clashing routes have no other way yet, so move those that keep the escape tree out.
        network_.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
          turns[turn] =
              static_cast<LayerSet>(turns_[turn] & ~ascending_layers(ahead, first, second));
        });
        bridge = bridges.conform_to(bridges.order_admitting(trees, turns, target_.order), trees);
      }
      if (!bridge || !try_cross(*bridge)) return false;
    }
  }

 private:
  BridgeBuilder builder() const { return {network_, during_, now_, turns_, *order_}; }

  void stand_at(ForwardingTables tables) {
    now_ = std::move(tables);
    turns_ = dependencies_of(network_, during_, now_);
    order_ = topological_order(network_, during_.scheme, turns_);
  }

  bool try_move(const ForwardingTables& to, const ChannelOrder& order) {
    const SwitchGraph& graph = network_.graph;
    auto more = order_writes(graph, during_, order, differing(graph, now_, to), now_, to);
    if (more) std::ranges::move(*more, std::back_inserter(batches_));
    return more.has_value();
  }

  bool try_cross(const Routing& bridge) {
    if (!try_move(bridge.forwarding, bridge.order)) return false;
    stand_at(bridge.forwarding.shared());
    return order_.has_value();
  }

  const Network& network_;
  Layering during_;
  const Routing& target_;
  ForwardingTables now_;
  TurnLayers turns_;
  std::optional<ChannelOrder> order_;
  std::vector<Batch> batches_;
};

}  // namespace

std::variant<OrderedWrites, NoSafeOrder> schedule_writes(const SwitchGraph& graph,
                                                         const ForwardingTables& held,
                                                         const Layering& old, const Routing& target,
                                                         unsigned threads) {
  Layering during = old;
  for (const Layer layer : LayersIn{old.scheme.all()}) {
    keep_common(during.escape_trees[layer], target.layering.escape_trees[layer]);
  }
  const std::vector<Destination> changed = differing(graph, held, target.forwarding);
  if (all_ascend(graph, during, target.order, held, changed)) {
    auto batches = order_writes(graph, during, target.order, changed, held, target.forwarding);
    if (batches) return OrderedWrites{std::move(during.escape_trees), std::move(*batches)};
  }

  const Network network(graph, threads);
  Journey direct(network, held, during, target);
  if (direct.starts_in_a_loop()) return NoSafeOrder::OldTablesLoop;
  if (direct.try_finish()) return std::move(direct).result();
  if (old.scheme.count > 1) return NoSafeOrder::NoBridge;

  const auto start = Journey(network, held, during, target).fitting_tree(old.escape_trees.front());
  if (!start) return NoSafeOrder::NoBridge;
  const std::vector<CableSwap> swaps =
      walk_between(graph, *start, target.layering.escape_trees.front());
  EscapeTree& kept = during.escape_trees.front();
  for (const CableSwap swap : swaps) kept.remove(graph, swap.out);
  Journey stepwise(network, held, during, target);
  if (stepwise.try_swaps(*start, swaps) && stepwise.try_finish())
    return std::move(stepwise).result();
  return NoSafeOrder::NoBridge;
}

}  // namespace osmlash
