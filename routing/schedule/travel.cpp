#include "routing/schedule/travel.h"

#include <algorithm>

namespace osmlash {
namespace {

// A known order is quick to use but strict. Beyond this many batches it pays to look for a better.
constexpr std::size_t few_batches = 8;
constexpr unsigned max_partial_bridges = 16;
// The moves that have no guarantee may read this many entries and turns in all, but may always read
// the tables a few times.
constexpr std::size_t groping_work = 100'000'000;
constexpr std::size_t min_groping_looks = 12;

// The LIDs that do not change are the goal's, so they ascend in its order. They ascend in the old
// one too, if that is right.
bool try_known_orders(Journey& journey, const Layering& during, const Routing& goal,
                      const TravelHints& hints) {
  const SwitchGraph& graph = journey.graph;
  const std::vector<Addressee> changed = journey.differing_from(goal.forwarding);
  const TurnRule ahead = TurnRule::ascending_in(goal.order);
  const auto arrives = [&](const TurnRule& rule) {
    return journey.activate_and_move(during, rule, goal.forwarding).empty();
  };
  const bool knows_old_order =
      hints.order.size() == goal.order.size() && journey.inactive().empty();
  const std::vector<Addressee> lids =
      clashing(graph, during, journey.now(), changed, ahead, knows_old_order ? SIZE_MAX : 1);
  if (lids.empty()) return arrives(ahead);

  const TurnRule behind = TurnRule::ascending_in(hints.order);
  if (!knows_old_order || !clashing(graph, during, journey.now(), changed, behind, 1).empty())
    return false;
  if (clashing(graph, during, goal.forwarding, changed, behind, 1).empty()) return arrives(behind);
  const Bridge bridge = build_bridge(journey, during, lids, behind & ahead,
                                     goal.layering.escape_trees.front(), Moving::AllOrNone);
  return bridge.left == 0 && journey.move(during, {behind}, bridge.tables).empty() &&
         arrives(ahead);
}

class Traveller {
 public:
  Traveller(Journey& journey, const Layering& during, const Routing& goal, EscapeTree old_tree,
            unsigned threads)
      : journey_(journey),
        crossing_(journey, during, goal, threads),
        last_tree_(goal.layering.escape_trees.front()),
        old_tree_(old_tree.contains.empty() ? EscapeTree::none(journey.graph)
                                            : std::move(old_tree)) {}

  const Layering& during() const { return crossing_.during(); }

  // False if it took the last resort.
  bool run() {
    crossing_.break_loops(OldLoops::Reroute);
    if (crossing_.try_finish() || (crossing_.clear_dead_entries() && crossing_.try_finish()))
      return true;
    journey_.activate();
    if (try_trees() || try_groping()) return true;
    crossing_.withdraw_and_finish();
    return false;
  }

 private:
  bool try_last_bridge(const EscapeTree& model) {
    return crossing_.cross_toward_goal(model, Moving::AllOrNone).are_gone && crossing_.try_finish();
  }

  // With one layer, this fails only if it finds no spanning tree that goes with the present tables.
  bool try_trees() {
    if (during().scheme.count > 1) return false;
    if (try_last_bridge(last_tree_)) return true;
    std::optional<EscapeTree> tree = crossing_.fitting_tree(old_tree_);
    for (std::size_t left = journey_.graph.switches.size() + 2; tree && left > 0; --left) {
      if (try_last_bridge(*tree)) return true;
      if (*tree == last_tree_) break;
      EscapeTree next = crossing_.tree_after(*tree);
      if (!crossing_.try_make_room(*tree, next)) break;
      tree = std::move(next);
    }
    return false;
  }

  // Where a way ends depends much on how it starts, so there are several starts. The later ones
  // have more room, because multicast leaves all cables. If none arrives, it ends where fewest LIDs
  // clash.
  bool try_groping() {
    const SwitchGraph& graph = journey_.graph;
    const std::size_t size = graph.switches.size() * graph.lid_limit + 16 * graph.links.size() + 1;
    last_look_ = crossing_.looks() + std::max(min_groping_looks, groping_work / size);
    const Journey::Place start = journey_.place();
    const std::vector<EscapeTree> kept = during().escape_trees;
    const std::vector<EscapeTree> none(kept.size(), EscapeTree::none(graph));
    remember(SIZE_MAX, start);
    for (const auto* multicast : {&kept, &none}) {
      for (const bool edges_first : {false, true}) {
        if (!may_grope()) break;
        crossing_.return_to(start, *multicast);
        if ((edges_first && try_edging()) || try_partial_bridges()) return true;
      }
    }
    journey_.steps = std::move(best_.steps);
    crossing_.return_to(best_.place, std::move(best_.multicast));
    return false;
  }

  bool may_grope() const { return crossing_.looks() < last_look_; }

  bool try_edging() {
    while (may_grope() && crossing_.edge_forward()) {
    }
    return crossing_.has_arrived();
  }

  // Each frees turns for the next.
  bool try_partial_bridges() {
    for (unsigned built = 0, idle = 0; built < max_partial_bridges && idle < 2 && may_grope();
         ++built) {
      const Journey::Place here = journey_.place();
      const EscapeTree& model = built % 2 == 0 ? last_tree_ : old_tree_;
      const std::size_t clashes = crossing_.cross_toward_goal(model, Moving::AsManyAsCan).before;
      if (clashes < best_.clashes) remember(clashes, here);
      if (crossing_.try_finish() || try_trees() || try_edging()) return true;
      idle = journey_.steps.size() == here.step_count ? idle + 1 : 0;
    }
    return false;
  }

  void remember(std::size_t clashes, const Journey::Place& place) {
    best_ = {clashes, place, journey_.steps, during().escape_trees};
  }

  Journey& journey_;
  Crossing crossing_;
  const EscapeTree& last_tree_;
  const EscapeTree old_tree_;
  std::size_t last_look_ = 0;
  struct {
    std::size_t clashes;
    Journey::Place place;
    Schedule steps;
    std::vector<EscapeTree> multicast;
  } best_{};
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
  Traveller traveller(journey, during, goal, hints.tree, threads);
  const bool is_hitless = traveller.run();
  if (arrived && (!is_hitless || known.size() <= journey.steps.size())) {
    journey.steps = std::move(known);
    journey.return_to(end);
  } else {
    during = traveller.during();
  }
}

void break_loops(Journey& journey, const Layering& during, const Routing& ahead, OldLoops how,
                 unsigned threads) {
  Crossing(journey, during, ahead, threads).break_loops(how);
}

}  // namespace osmlash
