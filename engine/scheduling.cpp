// Multicast first shrinks to what old and new trees share, and grows last. Between the two, the
// entries change under the lanes in force. Lanes and SLs change where the entries are safe on one
// VL, because no SL2VL table and no SL can make a loop then.
#include "engine/scheduling.h"

#include <fmt/format.h>

#include <stdexcept>

#include "engine/lanes_in_force.h"
#include "routing/repair/inheritance.h"
#include "routing/schedule/search.h"
#include "verify/schedule/schedule_checker.h"

namespace osmlash {
namespace {

// Where the SLs stay, only small fabrics try the way over a tree. It takes long to find, and
// broken routes wait for it.
constexpr std::size_t max_entries_over_tree = 20'000;
constexpr std::size_t max_entries_after_fault = 5'000;

bool forwards_through(const SwitchGraph& graph, const ForwardingTables& tables, SwitchId sw) {
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
    if (graph.link_at(sw, tables.at(sw, lid)) == no_link) continue;
    for (const LinkId id : graph.links_from(sw)) {
      if (tables.at(graph.links[id].to, lid) == graph.links[id].to_port) return true;
    }
  }
  return false;
}

ForwardingTables with_blank(const ForwardingTables& tables, std::span<const SwitchId> switches) {
  ForwardingTables result = tables.shared();
  for (const Lid lid : IdRange<Lid>(0, switches.empty() ? 0 : tables.lid_limit())) {
    for (const SwitchId sw : switches) result.at(sw, lid) = no_port;
  }
  return result;
}

// Every route along the tree, in as many layers as `layering` has.
Routing along_tree(const SwitchGraph& graph, const EscapeTree& tree, const Layering& layering) {
  Routing routing{ForwardingTables(graph), layering, {}};
  std::vector<SwitchId> order;
  IdVector<SwitchId, std::uint8_t> listed(graph.switches.size());
  SinkTree rooted(graph);
  for (const SwitchId root : graph.switches.ids()) {
    tree.root_at(graph, root, rooted);
    if (listed[root] == 0) order.insert(order.end(), rooted.order.begin(), rooted.order.end());
    for (const SwitchId sw : rooted.order) listed[sw] = 1;
    for (const Endpoint& end : graph.endpoints_at(root)) {
      for (const Lid lid : end.lids()) {
        write_column(graph, rooted, routing.forwarding.toward(lid));
        routing.forwarding.at(root, lid) = end.switch_port;
      }
    }
  }
  routing.layering.escape_trees.assign(layering.scheme.count, tree);
  routing.order.assign(layering.scheme.count, up_down_ranks(graph, order));
  return routing;
}

// The ways to a plan, best first. Each gives nothing where it does not apply.
class Scheduler {
 public:
  Scheduler(const TablesInForce& in_force, const Plan& plan, const RoutingInForce* last)
      : in_force_(in_force),
        plan_(plan),
        graph_(plan.graph),
        last_(last),
        threads_(thread_count(plan.request)),
        start_(with_blank(in_force.tables.forwarding, in_force.unknown_forwarding)),
        changes_(count_changes(start_, plan.tables.forwarding)),
        lane_change_(compare_sl2vl(plan.fabric, graph_, in_force.tables.sl2vl, plan.tables.sl2vl,
                                   in_force.inactive, in_force.unknown_sl2vl)),
        lanes_(graph_, in_force) {
    for (const SwitchId sw : in_force.unknown_forwarding) {
      if (!forwards_through(graph_, plan.tables.forwarding, sw)) postponed_.push_back(sw);
    }
  }

  const EntryChanges& changes() const { return changes_; }

  std::optional<Schedule> into_idle_fabric() const {
    const bool is_idle =
        changes_.kept + changes_.moved == 0 ||
        (!graph_.links.empty() && in_force_.inactive.size() == graph_.links.size());
    if (!is_idle) return std::nullopt;
    KeptMulticast multicast = kept_multicast();
    multicast.keep_only(multicast.trees.front());
    Schedule steps;
    add_lanes(steps);
    steps.emplace_back(WriteTables{plan_.tables.forwarding.shared()});
    return with_multicast(std::move(steps), multicast);
  }

  // The usual case.
  std::optional<Schedule> under_planned_lanes() const { return with_lanes_first(true); }
  // After an update that was cut short, the last order may not suit the tables in force.
  std::optional<Schedule> without_last_order() const {
    return last_ != nullptr ? with_lanes_first(false) : std::nullopt;
  }

  std::optional<Schedule> from_lanes_in_force() const {
    return over_one_vl(lanes_.layering(graph_, in_force_.tables.path_sls), OldLoops::Reroute);
  }
  // With several layers, one layer's escape tree may be within reach where another's is not.
  unsigned count_other_trees() const {
    const bool lost_cables = last_ == nullptr || last_->graph.links.size() > graph_.links.size();
    const std::size_t limit = lost_cables ? max_entries_after_fault : max_entries_over_tree;
    if (graph_.switches.size() * graph_.lid_limit > limit && suits_planned_lanes()) return 0;
    const unsigned layers =
        std::max(plan_.layer_count, last_ != nullptr ? last_->routing.layering.scheme.count : 1);
    return layers > 1 ? layers : 0;
  }
  Schedule over_other_tree(unsigned number) const {
    return over_one_vl(lanes_.layering(graph_, in_force_.tables.path_sls), OldLoops::Reroute,
                       number + 1);
  }
  // Assumes nothing about tables of another origin.
  std::optional<Schedule> from_any_lanes() const {
    return over_one_vl(one_vl_layering(graph_), OldLoops::Withdraw);
  }

  // Blanking adds no dependency, and with no entry left there is none.
  std::optional<Schedule> by_withdrawing_all() const {
    KeptMulticast multicast = kept_multicast();
    multicast.keep_only(EscapeTree::none(graph_));
    Schedule steps;
    steps.emplace_back(WriteTables{ForwardingTables(graph_)});
    add_lanes(steps);
    steps.emplace_back(WriteTables{plan_.tables.forwarding.shared()});
    return with_multicast(std::move(steps), multicast);
  }

 private:
  KeptMulticast kept_multicast() const {
    return {graph_, in_force_.tables.multicast, plan_.tables.multicast};
  }

  bool suits_planned_lanes() const {
    const PathSls& old_sls = in_force_.tables.path_sls;
    const LayerScheme& scheme = plan_.routing.layering.scheme;
    if ((old_sls.group_count == 1) != (scheme.count == 1)) return false;
    if (scheme.count > 1 && !keeps_sls(old_sls, plan_.tables.path_sls)) return false;
    if (lane_change_ == Sl2VlChange::BetweenSwitches) {
      // As when QoS classes change. The checker finds out whether entry and inner VLs stay apart.
      return scheme.count == 1 && lanes_.is_known &&
             lanes_.layering(graph_, old_sls).scheme == scheme;
    }
    return lanes_.is_known || in_force_.unknown_sl2vl.empty() || scheme == LayerScheme::one_vl();
  }

  bool changes_lanes() const {
    const bool for_new_ports = !in_force_.inactive.empty() || !in_force_.unknown_sl2vl.empty();
    return lane_change_ != Sl2VlChange::None || (for_new_ports && plan_.lanes.changes_tables());
  }

  void add_lanes(Schedule& steps) const {
    if (changes_lanes()) steps.emplace_back(WriteSl2Vl{plan_.tables.sl2vl});
    if (in_force_.tables.path_sls != plan_.tables.path_sls)
      steps.emplace_back(AnnounceSls{plan_.tables.path_sls});
  }

  Schedule with_multicast(Schedule steps, const KeptMulticast& kept) const {
    std::optional<WriteMulticast> pruning = kept.pruning();
    const bool grows =
        (pruning ? pruning->trees : in_force_.tables.multicast) != plan_.tables.multicast;
    if (pruning) steps.emplace(steps.begin(), std::move(*pruning));
    if (grows) steps.emplace_back(WriteMulticast{plan_.tables.multicast});
    return steps;
  }

  PartialSchedule empty_schedule() const {
    std::vector<LinkId> avoided;
    for (const SwitchId sw : postponed_) {
      for (const LinkId link : graph_.links_from(sw)) {
        avoided.insert(avoided.end(), {link, graph_.links[link].reverse});
      }
    }
    return {graph_, start_.shared(), in_force_.inactive, std::move(avoided)};
  }

  SearchHints hints(const KeptMulticast& multicast, unsigned layer = 0) const {
    if (last_ == nullptr) return {multicast.old_cables()};
    const Layering& old = last_->routing.layering;
    layer %= old.scheme.count;
    const auto same_ends = [](const Link& a, const Link& b) { return a.reverse == b.reverse; };
    if (!std::ranges::equal(graph_.links, last_->graph.links, same_ends))
      return {Inheritance(graph_, last_->graph, last_->routing).escape_trees()[layer]};
    // The order serves where only jobs have changed it.
    const Layering& planned = plan_.routing.layering;
    const bool alike = old.scheme == planned.scheme && old.escape_trees == planned.escape_trees;
    return {old.escape_trees[layer], alike ? last_->routing.order : ChannelOrder{}};
  }

  // Switches that may refuse their entries get them last, when no route needs them any more.
  void go(PartialSchedule& schedule, Layering& during, const Routing& goal,
          const SearchHints& known) const {
    if (postponed_.empty()) return schedule_entries(schedule, during, goal, known, threads_);
    const Routing without{with_blank(goal.forwarding, postponed_), goal.layering, goal.order};
    schedule_entries(schedule, during, without, known, threads_);
  }

  void arrive(PartialSchedule& schedule, Layering& during, const SearchHints& known) const {
    go(schedule, during, plan_.routing, known);
    finish(schedule);
  }
  void finish(PartialSchedule& schedule) const {
    if (!in_force_.unknown_forwarding.empty())
      schedule.steps.emplace_back(WriteTables{plan_.tables.forwarding.shared()});
  }

  std::optional<Schedule> with_lanes_first(bool trusts_last_order) const {
    if (!suits_planned_lanes()) return std::nullopt;
    KeptMulticast multicast = kept_multicast();
    PartialSchedule schedule = empty_schedule();
    add_lanes(schedule.steps);
    Layering during = plan_.routing.layering;
    during.escape_trees = multicast.trees;
    SearchHints known = hints(multicast);
    if (!trusts_last_order) known.order.clear();
    arrive(schedule, during, known);
    multicast.trees = std::move(during.escape_trees);
    return with_multicast(std::move(schedule.steps), multicast);
  }

  // Routes leave several layers, and enter them, along the escape tree of `layer`.
  Schedule over_one_vl(Layering during, OldLoops old_loops, unsigned layer = 0) const {
    const Layering& planned = plan_.routing.layering;
    KeptMulticast multicast = kept_multicast();
    multicast.keep_only(multicast.trees.front());
    SearchHints known{hints(multicast, layer).tree};
    PartialSchedule schedule = empty_schedule();
    const auto move_to = [&](const Routing& goal) {
      multicast.keep_only(goal.layering.escape_trees.front());
      during.escape_trees.assign(during.scheme.count, multicast.trees.front());
      go(schedule, during, goal, known);
      for (const EscapeTree& tree : during.escape_trees) multicast.keep_only(tree);
      known = {goal.layering.escape_trees.front()};
    };

    if (during.scheme == LayerScheme::one_vl()) {
      during.escape_trees = {multicast.trees.front()};
      const Routing ahead{
          {}, {during.scheme, {}, {planned.escape_trees.front()}}, {plan_.routing.order.front()}};
      break_loops(schedule, during, ahead, old_loops, threads_);
    } else {
      if (!in_force_.inactive.empty() || !in_force_.unknown_sl2vl.empty())
        schedule.steps.emplace_back(WriteSl2Vl{lanes_.extended(in_force_, plan_)});
      const bool has_one_layer = during.scheme.count == 1;
      if (has_one_layer && planned.scheme == LayerScheme::one_vl()) {
        move_to(plan_.routing);
      } else {
        const EscapeTree tree =
            has_one_layer ? planned.escape_trees.front() : spanning_tree_like(known.tree);
        move_to(along_tree(graph_, tree, during));
      }
    }
    if (layer > 0 && planned.scheme.count > 1) {
      during = one_vl_layering(graph_);
      move_to(along_tree(graph_, planned.escape_trees[layer % planned.scheme.count], during));
    }
    add_lanes(schedule.steps);
    during = planned;
    during.escape_trees = multicast.trees;
    arrive(schedule, during, known);
    for (const EscapeTree& tree : during.escape_trees) multicast.keep_only(tree);
    return with_multicast(std::move(schedule.steps), multicast);
  }

  EscapeTree spanning_tree_like(const EscapeTree& model) const {
    EscapeTree tree = EscapeTree::none(graph_);
    const EscapeTree& planned = plan_.routing.layering.escape_trees.front();
    tree.reconnect(
        graph_, [&](LinkId link) { return -2 * model.contains[link] - planned.contains[link]; },
        EscapeTree::admit_any);
    return tree;
  }

  const TablesInForce& in_force_;
  const Plan& plan_;
  const SwitchGraph& graph_;
  const RoutingInForce* last_;
  unsigned threads_;
  ForwardingTables start_;
  EntryChanges changes_;
  Sl2VlChange lane_change_;
  LanesInForce lanes_;
  std::vector<SwitchId> postponed_;
};

}  // namespace

ProvedSchedule schedule_update(const TablesInForce& in_force, const Plan& plan,
                               const RoutingInForce* last) {
  const Scheduler scheduler(in_force, plan, last);
  std::vector<std::string> refutations;
  const auto proved = [&](Schedule steps) -> std::optional<ProvedSchedule> {
    ScheduleVerdict verdict =
        check_schedule(in_force, steps, plan, plan.verdict.proof.get(), thread_count(plan.request));
    if (verdict.sound()) {
      return ProvedSchedule{std::move(steps), scheduler.changes(), std::move(verdict.withdrawn),
                            verdict.starts_with_loop, verdict.outdates_connections};
    }
    refutations.push_back(describe(plan.fabric, plan.graph, verdict).front());
    return std::nullopt;
  };
  for (const auto way : {&Scheduler::into_idle_fabric, &Scheduler::under_planned_lanes,
                         &Scheduler::without_last_order, &Scheduler::from_lanes_in_force,
                         &Scheduler::from_any_lanes, &Scheduler::by_withdrawing_all}) {
    std::optional<Schedule> steps = (scheduler.*way)();
    std::optional<ProvedSchedule> best = steps ? proved(std::move(*steps)) : std::nullopt;
    if (!best) continue;
    for (unsigned tree = 0; !best->withdrawn.empty() && !best->breaks_old_loops &&
                            refutations.empty() && tree < scheduler.count_other_trees();
         ++tree) {
      auto other = proved(scheduler.over_other_tree(tree));
      if (other && other->withdrawn.size() < best->withdrawn.size()) best = std::move(other);
    }
    best->refutations = std::move(refutations);
    return std::move(*best);
  }
  throw std::logic_error(
      fmt::format("no schedule passed the checker: {}", fmt::join(refutations, "; ")));
}

}  // namespace osmlash
