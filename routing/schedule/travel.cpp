#include "routing/schedule/travel.h"

#include <algorithm>
#include <bit>

#include "routing/schedule/bridge.h"
#include "routing/schedule/tree_walk.h"

namespace osmlash {
namespace {

// A known order is quick to use but strict. Beyond this many batches it pays to look for a better.
constexpr std::size_t few_batches = 8;
// Bridges that move only some of the clashing routes. Each frees turns for the next.
constexpr unsigned max_partial_bridges = 24;
// For the turns that are welcome but not needed, in links visited.
constexpr std::uint64_t optional_search_steps = 30'000'000;

using Cdg = ChannelDependencyGraph;

AdmitTurn ascending_in(const ChannelOrder& order) {
  return [&order](LinkId first, LinkId second, LayerSet layers) {
    return (layers & ~ascending_layers(order, first, second)) == 0;
  };
}

AdmitTurn fitting_into(Cdg& cdg) { return std::bind_front(&Cdg::try_add, &cdg); }

AdmitTurn both(AdmitTurn one, AdmitTurn other) {
  return [one = std::move(one), other = std::move(other)](LinkId first, LinkId second,
                                                          LayerSet layers) {
    return one(first, second, layers) && other(first, second, layers);
  };
}

std::vector<Turn> turns_along(const SwitchGraph& graph, const EscapeTree& tree) {
  std::vector<Turn> turns;
  tree.for_each_turn(graph, [&](LinkId first, LinkId second) { turns.push_back({first, second}); });
  return turns;
}

std::vector<Addressee> clashing(const SwitchGraph& graph, const Layering& layering,
                                const ForwardingTables& tables, std::span<const Addressee> among,
                                const AdmitTurn& admit, std::size_t enough = SIZE_MAX) {
  Entries entries(graph, layering);
  std::vector<Addressee> found;
  for (const Addressee& to : among) {
    entries.read(to.root, tables.toward(to.lid));
    if (!entries.all_fit(std::cref(admit))) found.push_back(to);
    if (found.size() == enough) break;
  }
  return found;
}

struct Bridge {
  ForwardingTables tables;
  std::size_t moved = 0;
  std::vector<Addressee> left{};  // these still clash
};

enum class Moving : std::uint8_t { AllOrNone, AsManyAsCan };

Bridge build_bridge(const Journey& journey, const Layering& layering,
                    std::span<const Addressee> lids, AdmitTurn admit, const EscapeTree& tree,
                    Moving moving) {
  std::vector<LinkId> closed(journey.shunned().begin(), journey.shunned().end());
  closed.insert(closed.end(), journey.inactive().begin(), journey.inactive().end());
  BridgeBuilder builder(journey.graph, layering, std::move(admit), tree, closed);
  Bridge bridge{journey.now().shared()};
  for (const Addressee& to : lids) {
    if (builder.try_conform(to, bridge.tables.toward(to.lid))) {
      ++bridge.moved;
      continue;
    }
    bridge.left.push_back(to);
    if (moving == Moving::AllOrNone) break;
  }
  return bridge;
}

// The LIDs that do not change are the goal's, so they ascend in its order. They ascend in the old
// one too, if that is right.
bool try_known_orders(Journey& journey, const Layering& during, const Routing& goal,
                      const TravelHints& hints) {
  const SwitchGraph& graph = journey.graph;
  const std::vector<Addressee> changed = journey.differing_from(goal.forwarding);
  const AdmitTurn ahead = ascending_in(goal.order);
  const auto arrives = [&](const AdmitTurn& admit) {
    return journey.activate_and_move(during, admit, goal.forwarding).empty();
  };
  const bool knows_old_order =
      hints.order.size() == goal.order.size() && journey.inactive().empty();
  const std::vector<Addressee> lids =
      clashing(graph, during, journey.now(), changed, ahead, knows_old_order ? SIZE_MAX : 1);
  if (lids.empty()) return arrives(ahead);

  const AdmitTurn behind = ascending_in(hints.order);
  if (!knows_old_order || !clashing(graph, during, journey.now(), changed, behind, 1).empty())
    return false;
  if (clashing(graph, during, goal.forwarding, changed, behind, 1).empty()) return arrives(behind);
  const Bridge bridge = build_bridge(journey, during, lids, both(behind, ahead),
                                     goal.layering.escape_trees.front(), Moving::AllOrNone);
  return bridge.left.empty() && journey.move(during, {behind}, bridge.tables).empty() &&
         arrives(ahead);
}

// The search that looks at all LIDs.
class Search {
 public:
  Search(Journey& journey, Layering during, const Routing& goal, unsigned threads)
      : journey_(journey),
        graph_(journey.graph),
        network_(graph_, threads),
        during_(std::move(during)),
        goal_(goal) {
    look_around();
  }

  const Layering& during() const { return during_; }
  bool withdrew() const { return withdrew_; }

  void break_loops(const TurnLayers& wanted) {
    if (!order_ && journey_.clear_dead_entries(during_)) look_around();
    if (order_) return;
    Cdg ahead = cdg_of(wanted, goal_.order);
    admit_present_turns(ahead);
    const AdmitTurn in_use = [&](LinkId first, LinkId second, LayerSet layers) {
      return (layers & ~present_.layers[network_.turns.id(first, second)]) == 0;
    };
    const Bridge bridge =
        build_bridge(journey_, during_, clashing_with(ahead), both(in_use, fitting_into(ahead)),
                     goal_.layering.escape_trees.front(), Moving::AsManyAsCan);
    journey_.move(during_, {.admit = in_use, .admits_cycles = true}, bridge.tables);
    journey_.withdraw(clashing_with(ahead), ForwardingTables(graph_));
    look_around();
  }

  void run(const EscapeTree& old_tree) {
    wanted_ = dependencies_of(network_, during_, goal_.forwarding);
    break_loops(wanted_);
    if (try_finish()) return;
    if (journey_.clear_dead_entries(during_)) {
      look_around();
      if (try_finish()) return;
    }
    journey_.activate();
    if (during_.scheme.count == 1 && try_trees(old_tree)) return;
    if (!try_partial_bridges(old_tree)) withdraw_and_finish();
  }

 private:
  void look_around() {
    present_ = turns_of(network_, during_, journey_.now());
    order_ = topological_order(network_, during_.scheme, present_.layers);
  }

  // With multicast's turns.
  Cdg cdg_of(const TurnLayers& turns, const ChannelOrder& start) const {
    Cdg cdg(network_, during_.scheme, start);
    for (const Layer layer : LayersIn{during_.scheme.all()}) {
      cdg.try_add_all(turns_along(graph_, during_.escape_trees[layer]), only(layer));
    }
    if (turns.empty()) return cdg;
    network_.for_each_turn(
        [&](LinkId first, LinkId second, TurnId turn) { cdg.try_add(first, second, turns[turn]); });
    return cdg;
  }
  Cdg present_cdg() const { return cdg_of(present_.layers, order_.value()); }

  // Those that most LIDs take go first, so that few LIDs clash.
  void admit_present_turns(Cdg& cdg) const {
    std::array<std::vector<Turn>, 17> by_use;
    network_.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
      if ((present_.layers[turn] & ~cdg.holding(first, second)) != 0)
        by_use[static_cast<std::size_t>(std::countl_zero(present_.lids[turn]))].push_back(
            {first, second});
    });
    cdg.allow_steps(optional_search_steps);
    for (const std::vector<Turn>& turns : by_use) {
      for (const auto [first, second] : turns) {
        for (const Layer layer : LayersIn{present_.layers[network_.turns.id(first, second)]}) {
          cdg.try_add(first, second, only(layer));
        }
      }
    }
    cdg.allow_steps(optional_search_steps);
  }

  std::vector<Addressee> clashing_with(const Cdg& cdg) const {
    return clashing(graph_, during_, journey_.now(), journey_.addressees(),
                    [&](LinkId first, LinkId second, LayerSet layers) {
                      return (layers & ~cdg.holding(first, second)) == 0;
                    });
  }

  // Goes straight to the goal, if that has an order in common with the present tables.
  bool try_finish() {
    TurnLayers turns = wanted_;
    std::ranges::transform(turns, present_.layers, turns.begin(), std::bit_or<LayerSet>{});
    const auto common = topological_order(network_, during_.scheme, turns);
    if (!common) return false;
    Cdg cdg = cdg_of(turns, *common);
    cdg.allow_steps(optional_search_steps);
    if (journey_.activate_and_move(during_, fitting_into(cdg), goal_.forwarding).empty())
      return true;
    look_around();
    return false;
  }

  void cross(const Bridge& bridge, Cdg& present) {
    present.allow_steps(optional_search_steps);
    journey_.move(during_, {fitting_into(present)}, bridge.tables);
    look_around();
  }

  // As much of a spanning tree as all these graphs take in every layer, as like `model` as may be.
  EscapeTree fit_tree(const EscapeTree& model, std::initializer_list<Cdg*> cdgs,
                      bool* spans) const {
    const auto admit = [&](std::span<const Turn> turns) {
      return std::ranges::all_of(
          cdgs, [&](Cdg* cdg) { return cdg->try_add_all(turns, during_.scheme.all()); });
    };
    const EscapeTree& wanted = goal_.layering.escape_trees.front();
    EscapeTree tree =
        during_.scheme.count == 1 ? during_.escape_trees.front() : EscapeTree::none(graph_);
    const auto cost = [&](LinkId link) {
      return -2 * model.contains[link] - wanted.contains[link];
    };
    const bool whole = tree.reconnect(graph_, cost, admit);
    if (spans != nullptr) *spans = whole;
    return tree;
  }

  // A bridge that goes with the goal.
  Bridge last_bridge(const EscapeTree& model, Cdg& present, Moving moving) const {
    Cdg ahead = cdg_of(wanted_, goal_.order);
    const EscapeTree tree = fit_tree(model, {&present, &ahead}, nullptr);
    admit_present_turns(ahead);
    present.allow_steps(optional_search_steps);
    return build_bridge(journey_, during_, clashing_with(ahead),
                        both(fitting_into(ahead), fitting_into(present)), tree, moving);
  }

  bool try_last_bridge(const EscapeTree& model) {
    Cdg present = present_cdg();
    const Bridge bridge = last_bridge(model, present, Moving::AllOrNone);
    if (!bridge.left.empty()) return false;
    cross(bridge, present);
    return try_finish();
  }

  // With one layer, this fails only if it finds no spanning tree that goes with the present tables.
  bool try_trees(const EscapeTree& old_tree) {
    const EscapeTree& wanted = goal_.layering.escape_trees.front();
    if (try_last_bridge(wanted)) return true;
    EscapeTree tree;
    bool spans = false;
    for (const EscapeTree* model : {&wanted, &old_tree}) {
      Cdg present = present_cdg();
      if (!spans) tree = fit_tree(*model, {&present}, &spans);
    }
    if (!spans) return false;
    while (!try_last_bridge(tree)) {
      if (tree == wanted) return false;
      EscapeTree next = next_tree(graph_, tree, wanted);
      if (!try_make_room(tree, next)) return false;
      tree = std::move(next);
    }
    return true;
  }

  // Moves the routes that clash with the next tree. Multicast leaves the cables that it lacks.
  bool try_make_room(const EscapeTree& tree, const EscapeTree& next) {
    auto& kept = during_.escape_trees.front().contains;
    std::ranges::transform(kept, next.contains, kept.begin(), std::ranges::min);
    Cdg present = present_cdg();
    present.try_add_all(turns_along(graph_, tree), only(0));
    Cdg ahead = cdg_of({}, present.order());
    for (const EscapeTree* one : {&tree, &next})
      ahead.try_add_all(turns_along(graph_, *one), only(0));
    admit_present_turns(ahead);
    present.allow_steps(optional_search_steps);
    const Bridge bridge =
        build_bridge(journey_, during_, clashing_with(ahead),
                     both(fitting_into(ahead), fitting_into(present)), tree, Moving::AllOrNone);
    if (!bridge.left.empty()) return false;
    cross(bridge, present);
    return true;
  }

  // Ends where fewest LIDs clash, if it fails.
  bool try_partial_bridges(const EscapeTree& old_tree) {
    Journey::Place best = journey_.place();
    std::size_t fewest = SIZE_MAX;
    for (unsigned built = 0; built < max_partial_bridges; ++built) {
      Cdg present = present_cdg();
      const EscapeTree& model = built % 2 == 0 ? goal_.layering.escape_trees.front() : old_tree;
      const Bridge bridge = last_bridge(model, present, Moving::AsManyAsCan);
      if (bridge.moved + bridge.left.size() < fewest) {
        fewest = bridge.moved + bridge.left.size();
        best = journey_.place();
      }
      const std::size_t before = journey_.steps.size();
      cross(bridge, present);
      if (try_finish()) return true;
      if (during_.scheme.count == 1 && try_trees(old_tree)) return true;
      if (journey_.steps.size() == before && built % 2 == 1) break;
    }
    journey_.return_to(best);
    look_around();
    return false;
  }

  // What is left of a withdrawn LID's entries is a part of the goal's, and so is every mix with
  // them.
  void withdraw_and_finish() {
    withdrew_ = true;
    Cdg ahead = cdg_of(wanted_, goal_.order);
    admit_present_turns(ahead);
    journey_.withdraw(clashing_with(ahead), goal_.forwarding);
    const WriteRules rules{fitting_into(ahead)};
    journey_.withdraw(journey_.move(during_, rules, goal_.forwarding), goal_.forwarding);
    journey_.move(during_, rules, goal_.forwarding);
  }

  Journey& journey_;
  const SwitchGraph& graph_;
  const Network network_;
  Layering during_;
  const Routing& goal_;
  TurnLayers wanted_;
  TurnUse present_;                    // with multicast's
  std::optional<ChannelOrder> order_;  // of those, unless they loop
  bool withdrew_ = false;
};

}  // namespace

void travel(Journey& journey, Layering& during, const Routing& goal, const TravelHints& hints,
            unsigned threads) {
  const Journey::Place start = journey.place();
  const bool arrived = try_known_orders(journey, during, goal, hints);
  if (arrived && journey.steps.size() <= start.step_count + few_batches) return;
  const Journey::Place end = journey.place();
  Schedule known = arrived ? journey.steps : Schedule{};

  journey.return_to(start);
  Search search(journey, during, goal, threads);
  search.run(hints.tree.contains.empty() ? EscapeTree::none(journey.graph) : hints.tree);
  if (arrived && (known.size() <= journey.steps.size() || search.withdrew())) {
    journey.steps = std::move(known);
    journey.return_to(end);
  } else {
    during = search.during();
  }
}

void break_loops(Journey& journey, const Layering& during, const Routing& ahead, unsigned threads) {
  Search(journey, during, ahead, threads).break_loops({});
}

}  // namespace osmlash
