#include "routing/schedule/search.h"

#include <algorithm>
#include <random>

namespace osmlash {
namespace {

// A known order is quick to use but strict. Beyond this many batches it pays to look for a better.
constexpr std::size_t few_batches = 8;
constexpr unsigned max_mended_trees = 16;
constexpr unsigned max_partial_intermediates = 16;
// The moves that have no guarantee may read this many entries and turns in all, but may always read
// the tables a few times.
constexpr std::size_t greedy_work = 100'000'000;
constexpr std::size_t min_greedy_passes = 12;

// The LIDs that do not change are the goal's, so they ascend in its order. They ascend in the old
// one too, if that is right.
bool try_known_orders(PartialSchedule& schedule, const Layering& during, const Routing& goal,
                      const SearchHints& hints) {
  const SwitchGraph& graph = schedule.graph;
  const std::vector<DestinationLid> changed = schedule.differing_from(goal.forwarding);
  const TurnRule ahead = TurnRule::ascending_in(goal.order);
  const auto arrives = [&](const TurnRule& rule) {
    return schedule.activate_and_move(during, rule, goal.forwarding).empty();
  };
  const bool knows_old_order =
      hints.order.size() == goal.order.size() && schedule.inactive().empty();
  std::vector<DestinationLid> diverted = changed;
  std::erase_if(diverted, [&](const DestinationLid& to) {
    return only_lacks_entries(graph, schedule.now().toward(to.lid), goal.forwarding.toward(to.lid));
  });
  const std::vector<DestinationLid> lids =
      clashing(graph, during, schedule.now(), diverted, ahead, knows_old_order ? SIZE_MAX : 1);
  if (lids.empty()) return arrives(ahead);

  const TurnRule behind = TurnRule::ascending_in(hints.order);
  if (!knows_old_order || !clashing(graph, during, schedule.now(), changed, behind, 1).empty())
    return false;
  if (clashing(graph, during, goal.forwarding, changed, behind, 1).empty()) return arrives(behind);
  const Intermediate between =
      build_intermediate(schedule, during, lids, behind & ahead, goal.layering.escape_trees.front(),
                         Moving::AllOrNone);
  return between.left == 0 && schedule.move(during, {behind}, between.tables).empty() &&
         arrives(ahead);
}

class Search {
 public:
  Search(PartialSchedule& schedule, const Layering& during, const Routing& goal,
         EscapeTree old_tree, unsigned threads)
      : schedule_(schedule),
        moves_(schedule, during, goal, threads),
        goal_(goal.forwarding),
        last_tree_(goal.layering.escape_trees.front()),
        old_tree_(old_tree.contains.empty() ? EscapeTree::none(schedule.graph)
                                            : std::move(old_tree)) {}

  const Layering& during() const { return moves_.during(); }

  // False if it took the last resort.
  bool run() {
    moves_.break_loops(OldLoops::Reroute);
    if (moves_.try_finish() || (moves_.clear_dead_entries() && moves_.try_finish())) return true;
    schedule_.activate();
    const PartialSchedule::Checkpoint start = schedule_.checkpoint();
    const std::vector<EscapeTree> kept = during().escape_trees;
    if (try_trees() || try_greedily() || try_mending_tree(start, kept)) return true;
    schedule_.steps = std::move(best_.steps);
    moves_.roll_back(best_.point, std::move(best_.multicast));
    if (try_backward(best_.point)) return true;
    if (start.step_count < schedule_.steps.size() && try_backward(start)) return true;
    moves_.withdraw_and_finish();
    return false;
  }

 private:
  // Searches from the goal to an earlier point, as an undrain can take its drain's way back.
  bool try_backward(const PartialSchedule::Checkpoint& point) {
    const SwitchGraph& graph = schedule_.graph;
    const Network network(graph);
    auto order = topological_order(network, during().scheme,
                                   dependencies_of(network, during(), point.tables));
    if (!order) return false;
    Routing earlier{point.tables.shared(), during(), std::move(*order)};
    earlier.layering.escape_trees.front() = old_tree_;
    PartialSchedule back(graph, goal_.shared(), {},
                         {schedule_.avoided().begin(), schedule_.avoided().end()});
    Search search(back, during(), earlier, last_tree_, 1);
    search.goal_has_tree_ = false;
    if (!search.moves_.try_finish() && !search.try_greedily()) return false;
    moves_.roll_back(point, search.during().escape_trees);
    schedule_.take_reversed(back.steps, goal_.shared());
    return true;
  }

  bool try_last_intermediate(const EscapeTree& model) {
    return moves_.move_toward_goal(model, Moving::AllOrNone).are_gone && moves_.try_finish();
  }

  // With one layer, this fails only if it finds no spanning tree that goes with the present tables.
  bool try_trees() {
    if (during().scheme.count > 1 || !goal_has_tree_) return false;
    if (try_last_intermediate(last_tree_)) return true;
    return try_trees_from(moves_.fitting_tree(old_tree_));
  }

  bool try_trees_from(std::optional<EscapeTree> tree) {
    for (std::size_t left = schedule_.graph.switches.size() + 2; tree && left > 0; --left) {
      if (try_last_intermediate(*tree)) return true;
      if (*tree == last_tree_) break;
      EscapeTree next = moves_.tree_after(*tree);
      if (!moves_.try_make_room(*tree, next)) break;
      tree = std::move(next);
    }
    return false;
  }

  // A fault has split the escape tree, and each cable that could mend it clashes with some routes.
  // Those may still be able to move aside, though that takes many batches.
  bool try_mending_tree(const PartialSchedule::Checkpoint& start,
                        const std::vector<EscapeTree>& kept) {
    const SwitchGraph& graph = schedule_.graph;
    if (during().scheme.count > 1) return false;
    std::minstd_rand random(1);
    IdVector<LinkId, int> cost(graph.links.size());
    for (unsigned tried = 0; tried < max_mended_trees; ++tried) {
      if (schedule_.steps.size() > start.step_count || during().escape_trees != kept)
        moves_.roll_back(start, kept);
      for (const LinkId link : cost.ids())
        cost[link] = old_tree_.contains[link] != 0 ? 0 : static_cast<int>(random());
      EscapeTree mended = EscapeTree::none(graph);
      mended.reconnect(
          graph, [&](LinkId link) { return cost[link]; }, EscapeTree::admit_any);
      EscapeTree forest = mended;
      std::ranges::transform(mended.contains, old_tree_.contains, forest.contains.begin(),
                             std::ranges::min);
      if (moves_.try_make_room(forest, mended) && try_trees_from(mended)) return true;
    }
    return false;
  }

  // Where a way ends depends much on how it starts, so there are several starts. The later ones
  // have more room, because multicast leaves all cables. It remembers where fewest LIDs clash.
  bool try_greedily() {
    const SwitchGraph& graph = schedule_.graph;
    const std::size_t size = graph.switches.size() * graph.lid_limit + 16 * graph.links.size() + 1;
    last_pass_ = moves_.passes() + std::max(min_greedy_passes, greedy_work / size);
    const PartialSchedule::Checkpoint start = schedule_.checkpoint();
    const std::vector<EscapeTree> kept = during().escape_trees;
    const std::vector<EscapeTree> none(kept.size(), EscapeTree::none(graph));
    remember(SIZE_MAX, start);
    for (const auto* multicast : {&kept, &none}) {
      for (const bool single_moves_first : {false, true}) {
        if (!has_work_left()) break;
        moves_.roll_back(start, *multicast);
        if ((single_moves_first && try_single_moves()) || try_partial_intermediates()) return true;
      }
    }
    return false;
  }

  bool has_work_left() const { return moves_.passes() < last_pass_; }

  bool try_single_moves() {
    while (has_work_left() && moves_.write_what_fits()) {
    }
    return moves_.has_arrived();
  }

  // Each frees turns for the next.
  bool try_partial_intermediates() {
    for (unsigned built = 0, idle = 0;
         built < max_partial_intermediates && idle < 2 && has_work_left(); ++built) {
      const PartialSchedule::Checkpoint here = schedule_.checkpoint();
      const EscapeTree& model = built % 2 == 0 ? last_tree_ : old_tree_;
      const std::size_t clashes = moves_.move_toward_goal(model, Moving::AsManyAsCan).before;
      if (clashes < best_.clashes) remember(clashes, here);
      if (moves_.try_finish() || try_trees() || try_single_moves()) return true;
      idle = schedule_.steps.size() == here.step_count ? idle + 1 : 0;
    }
    return false;
  }

  void remember(std::size_t clashes, const PartialSchedule::Checkpoint& point) {
    best_ = {clashes, point, schedule_.steps, during().escape_trees};
  }

  PartialSchedule& schedule_;
  Reconfiguration moves_;
  const ForwardingTables& goal_;
  const EscapeTree& last_tree_;
  const EscapeTree old_tree_;
  bool goal_has_tree_ = true;
  std::size_t last_pass_ = 0;
  struct {
    std::size_t clashes;
    PartialSchedule::Checkpoint point;
    Schedule steps;
    std::vector<EscapeTree> multicast;
  } best_{};
};

}  // namespace

void schedule_entries(PartialSchedule& schedule, Layering& during, const Routing& goal,
                      const SearchHints& hints, unsigned threads) {
  const PartialSchedule::Checkpoint start = schedule.checkpoint();
  const bool arrived = try_known_orders(schedule, during, goal, hints);
  if (arrived && schedule.steps.size() <= start.step_count + few_batches) return;
  const PartialSchedule::Checkpoint end = schedule.checkpoint();
  Schedule known = arrived ? schedule.steps : Schedule{};

  schedule.roll_back(start);
  Search search(schedule, during, goal, hints.tree, threads);
  const bool is_hitless = search.run();
  if (arrived && (!is_hitless || known.size() <= schedule.steps.size())) {
    schedule.steps = std::move(known);
    schedule.roll_back(end);
  } else {
    during = search.during();
  }
}

void break_loops(PartialSchedule& schedule, const Layering& during, const Routing& ahead,
                 OldLoops how, unsigned threads) {
  Reconfiguration(schedule, during, ahead, threads).break_loops(how);
}

}  // namespace osmlash
