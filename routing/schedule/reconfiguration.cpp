#include "routing/schedule/reconfiguration.h"

#include <algorithm>
#include <bit>

#include "routing/schedule/tree_walk.h"

namespace osmlash {
namespace {

// For turns that are welcome but not needed, in links visited.
constexpr std::uint64_t optional_search_steps = 30'000'000;
constexpr unsigned tree_variants = 8;

std::vector<Turn> turns_along(const SwitchGraph& graph, const EscapeTree& tree) {
  std::vector<Turn> turns;
  tree.for_each_turn(graph, [&](LinkId first, LinkId second) { turns.push_back({first, second}); });
  return turns;
}

}  // namespace

Reconfiguration::Reconfiguration(PartialSchedule& schedule, Layering during, const Routing& goal,
                                 unsigned threads)
    : schedule_(schedule),
      graph_(schedule.graph),
      network_(graph_, threads),
      during_(std::move(during)),
      goal_(goal) {
  if (goal.forwarding.lid_limit() > 0)
    wanted_ = dependencies_of(network_, during_, goal.forwarding);
  collect_turns();
}

void Reconfiguration::collect_turns() {
  ++passes_;
  present_ = turns_of(network_, during_, schedule_.now());
  order_ = topological_order(network_, during_.scheme, present_.layers);
}

void Reconfiguration::roll_back(const PartialSchedule::Checkpoint& point,
                                std::vector<EscapeTree> multicast) {
  schedule_.roll_back(point);
  if (multicast != during_.escape_trees) {
    during_.escape_trees = std::move(multicast);
    wanted_ = dependencies_of(network_, during_, goal_.forwarding);
  }
  collect_turns();
}

// With multicast's turns.
TurnGraph Reconfiguration::graph_of(const TurnLayers& turns, const ChannelOrder& start) {
  TurnGraph result(network_, start, journal_);
  for (const Layer layer : LayersIn{during_.scheme.all()}) {
    result.try_add(turns_along(graph_, during_.escape_trees[layer]), only(layer));
  }
  if (turns.empty()) return result;
  network_.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    if (turns[turn] != 0) result.try_add(first, second, turns[turn]);
  });
  return result;
}

// As many as fit. Those that most LIDs take go first, so that few LIDs clash.
void Reconfiguration::add_present_turns(TurnGraph& turns) const {
  std::array<std::vector<Turn>, 17> by_rarity;
  network_.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    if ((present_.layers[turn] & ~turns.layers_with(first, second)) == 0) return;
    by_rarity[static_cast<std::size_t>(std::countl_zero(present_.lids[turn]))].push_back(
        {first, second});
  });
  turns.allow_steps(optional_search_steps);
  for (const std::vector<Turn>& alike : by_rarity) {
    for (const auto [first, second] : alike) {
      for (const Layer layer : LayersIn{present_.layers[network_.turns.id(first, second)]}) {
        turns.try_add(first, second, only(layer));
      }
    }
  }
  turns.allow_steps(optional_search_steps);
}

std::vector<DestinationLid> Reconfiguration::clashing_with(const TurnGraph& turns) const {
  return clashing(graph_, during_, schedule_.now(), schedule_.destinations(),
                  TurnRule::within(turns));
}

bool Reconfiguration::clear_dead_entries() {
  const bool any = schedule_.clear_dead_entries(during_);
  if (any) collect_turns();
  return any;
}

void Reconfiguration::break_loops(OldLoops how) {
  if (!order_) clear_dead_entries();
  if (order_) return;
  TurnGraph ahead = goal_graph();
  add_present_turns(ahead);
  if (how == OldLoops::Reroute) {
    const TurnRule in_use{[&](LinkId first, LinkId second, LayerSet layers) {
      const TurnId turn = network_.turns.id(first, second);
      return present_.lids[turn] > 0 && (layers & ~present_.layers[turn]) == 0;
    }};
    const Intermediate between = build_intermediate(
        schedule_, during_, clashing_with(ahead), in_use & TurnRule::fitting_into(ahead),
        goal_.layering.escape_trees.front(), Moving::AsManyAsCan);
    schedule_.move(during_, {.turns = in_use, .admits_cycles = true}, between.tables);
  }
  schedule_.withdraw(clashing_with(ahead),
                     wanted_.empty() ? ForwardingTables(graph_) : goal_.forwarding.shared());
  collect_turns();
}

bool Reconfiguration::try_finish() {
  TurnLayers both = wanted_;
  std::ranges::transform(both, present_.layers, both.begin(), std::bit_or<LayerSet>{});
  const auto common = topological_order(network_, during_.scheme, both);
  if (!common) return false;
  TurnGraph turns = graph_of(both, *common);
  turns.allow_steps(optional_search_steps);
  if (schedule_.activate_and_move(during_, TurnRule::fitting_into(turns), goal_.forwarding).empty())
    return true;
  collect_turns();
  return false;
}

bool Reconfiguration::write_what_fits() {
  TurnGraph present = present_graph();
  present.allow_steps(optional_search_steps);
  const TurnRule rule = TurnRule::fitting_into(present);
  const std::size_t before = schedule_.steps.size();
  // One batch at a time, since each frees turns for the next.
  schedule_.move(during_, {.turns = rule, .max_batches = 1}, goal_.forwarding);
  if (schedule_.steps.size() == before)
    schedule_.move(during_, {.turns = rule, .makes_way = true}, goal_.forwarding);
  if (schedule_.steps.size() == before) return false;
  collect_turns();
  return true;
}

// What is left of a withdrawn LID's entries is a part of the goal's, and so is every mix with them.
void Reconfiguration::withdraw_and_finish() {
  TurnGraph ahead = goal_graph();
  add_present_turns(ahead);
  schedule_.withdraw(clashing_with(ahead), goal_.forwarding);
  const WriteRules rules{.turns = TurnRule::fitting_into(ahead), .makes_way = true};
  schedule_.withdraw(schedule_.move(during_, rules, goal_.forwarding), goal_.forwarding);
  schedule_.move(during_, rules, goal_.forwarding);
}

void Reconfiguration::move_to(const Intermediate& between, TurnGraph& present) {
  present.allow_steps(optional_search_steps);
  schedule_.move(during_, {.turns = TurnRule::fitting_into(present), .makes_way = true},
                 between.tables);
  collect_turns();
}

Reconfiguration::Clashes Reconfiguration::move_toward_goal(const EscapeTree& model, Moving moving) {
  TurnGraph present = present_graph();
  TurnGraph ahead = goal_graph();
  EscapeTree tree = model;
  if (!admitted_by({&present, &ahead})(turns_along(graph_, model))) {
    if (auto found = find_tree(goal_.layering.escape_trees.front(), false, {&present, &ahead})) {
      tree = std::move(*found);
    } else {
      try_span(tree, model, admitted_by({&present, &ahead}));
    }
  }
  add_present_turns(ahead);
  present.allow_steps(optional_search_steps);
  const std::vector<DestinationLid> lids = clashing_with(ahead);
  const Intermediate between = build_intermediate(
      schedule_, during_, lids, TurnRule::fitting_into(ahead) & TurnRule::fitting_into(present),
      tree, moving);
  if (between.left == 0 || moving == Moving::AsManyAsCan) move_to(between, present);
  return {lids.size(), between.left == 0};
}

bool Reconfiguration::try_make_room(const EscapeTree& tree, const EscapeTree& next) {
  auto& kept = during_.escape_trees.front().contains;
  for (const EscapeTree* one : {&tree, &next}) {
    std::ranges::transform(kept, one->contains, kept.begin(), std::ranges::min);
  }
  TurnGraph present = present_graph();
  present.try_add(turns_along(graph_, tree), only(0));
  TurnGraph ahead = graph_of({}, present.order());
  for (const EscapeTree* one : {&tree, &next}) ahead.try_add(turns_along(graph_, *one), only(0));
  add_present_turns(ahead);
  present.allow_steps(optional_search_steps);
  const Intermediate between = build_intermediate(
      schedule_, during_, clashing_with(ahead),
      TurnRule::fitting_into(ahead) & TurnRule::fitting_into(present), tree, Moving::AllOrNone);
  if (between.left == 0) move_to(between, present);
  return between.left == 0;
}

std::optional<EscapeTree> Reconfiguration::fitting_tree(const EscapeTree& model) {
  TurnGraph present = present_graph();
  EscapeTree mended;
  if (const Attempt trial(&journal_); try_span(mended, model, admitted_by({&present})))
    return mended;
  auto grown = find_tree(model, false, {&present});
  return grown ? grown : find_tree(goal_.layering.escape_trees.front(), false, {&present});
}

EscapeTree Reconfiguration::tree_after(const EscapeTree& tree) {
  const EscapeTree& last = goal_.layering.escape_trees.front();
  TurnGraph beside(network_, goal_.order, journal_);
  beside.try_add(turns_along(graph_, tree), only(0));
  if (beside.try_add(turns_along(graph_, last), only(0))) return last;
  TurnGraph goal = goal_graph();
  TurnGraph beside_last(network_, goal_.order, journal_);
  beside_last.try_add(turns_along(graph_, last), only(0));
  for (TurnGraph* ahead : {&goal, &beside_last}) {
    if (auto next = find_tree(last, false, {&beside, ahead})) return *next;
    // Trees with no cable in common always go together.
    if (auto next = find_tree(tree, true, {&beside, ahead})) return *next;
  }
  return next_tree(graph_, tree, last);
}

EscapeTree::Admit Reconfiguration::admitted_by(std::vector<TurnGraph*> graphs) {
  return [this, graphs = std::move(graphs)](std::span<const Turn> turns) {
    Attempt attempt(&journal_);
    return attempt.ends(std::ranges::all_of(
        graphs, [&](TurnGraph* one) { return one->try_add(turns, during_.scheme.all()); }));
  };
}

// The graphs keep the turns of the tree that is found.
std::optional<EscapeTree> Reconfiguration::find_tree(const EscapeTree& model, bool avoid,
                                                     const std::vector<TurnGraph*>& graphs) {
  for (TurnGraph* one : graphs) one->allow_steps(optional_search_steps);
  const EscapeTree::Admit admit = admitted_by(graphs);
  for (unsigned variant = 0; variant < tree_variants; ++variant) {
    Attempt attempt(&journal_);
    auto tree = grow_tree(graph_, {model, avoid, variant}, admit);
    if (attempt.ends(tree.has_value())) return tree;
  }
  return std::nullopt;
}

// Takes the model's cables first. Leaves a forest if it fails.
bool Reconfiguration::try_span(EscapeTree& tree, const EscapeTree& model,
                               const EscapeTree::Admit& admit) const {
  const EscapeTree& last = goal_.layering.escape_trees.front();
  tree = EscapeTree::none(graph_);
  return tree.reconnect(
      graph_, [&](LinkId link) { return -2 * model.contains[link] - last.contains[link]; }, admit);
}

}  // namespace osmlash
