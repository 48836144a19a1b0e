// Goes through the steps with a model of what the devices hold. For each, it gathers the
// dependencies of all its mixes in one graph, and searches that for a cycle.
#include "verify/schedule/schedule_checker.h"

#include <fmt/core.h>

#include <stdexcept>

#include "fabric/changes.h"
#include "verify/credit_loop.h"
#include "verify/route_tree.h"
#include "verify/schedule/mix_traffic.h"
#include "verify/schedule/table_mixes.h"

namespace osmlash {

using namespace verify;

namespace {

Traffic traffic_on(const PathSls& sls) {
  return {.unasked_sls = sls.group_count == 1 ? SlSet{0xffff} : SlSet{0}};
}

const TablesInForce& of_this_graph(const SwitchGraph& graph, const TablesInForce& in_force) {
  require_matching_shape(graph, in_force.tables);
  const auto all_below = [](const auto& ids, std::size_t limit) {
    return std::ranges::all_of(ids, [&](auto id) { return raw(id) < limit; });
  };
  if (!all_below(in_force.unknown_forwarding, graph.switches.size()) ||
      !all_below(in_force.unknown_sl2vl, graph.switches.size()) ||
      !all_below(in_force.inactive, graph.links.size())) {
    throw std::invalid_argument("the devices in force do not belong to this fabric");
  }
  return in_force;
}

class ScheduleCheck {
 public:
  ScheduleCheck(const TablesInForce& in_force, const RoutedFabric& goal, const Proof* proof,
                unsigned threads)
      : goal_(goal),
        graph_(goal.graph),
        proof_(proof),
        threads_(threads),
        entries_(graph_, of_this_graph(graph_, in_force), goal.tables.forwarding),
        sl2vl_(in_force.tables.sl2vl),
        sls_(&in_force.tables.path_sls),
        multicast_(in_force.tables.multicast),
        inactive_(in_force.inactive),
        has_unknown_sl2vl_(!in_force.unknown_sl2vl.empty() || !sl2vl_.unknown.empty()),
        ever_written_(graph_.lid_limit) {
    for (const SwitchId sw : in_force.unknown_sl2vl) assume_worst_sl2vl(graph_, sw, sl2vl_);
    for (const PortRef port : std::exchange(sl2vl_.unknown, {})) {
      assume_worst_sl2vl(graph_, graph_.switch_of[port.node], sl2vl_);
    }
  }

  ScheduleVerdict run(const Schedule& steps) && {
    for (const Step& step : steps) note_writes(step);
    for (std::size_t number = 0; number < steps.size(); ++number) {
      if (std::visit([&](const auto& step) { return take(step); }, steps[number])) continue;
      verdict_.unsafe_step = number;
      return std::move(verdict_);
    }
    verdict_.withdrawn.assign(withdrawn_.begin(), withdrawn_.end());
    verdict_.reaches_goal = entries_.equals_goal() && has_lanes_of_goal() &&
                            !(has_unknown_sl2vl_ && !goal_.tables.sl2vl.switches.empty()) &&
                            std::ranges::equal(multicast_, goal_.tables.multicast);
    return std::move(verdict_);
  }

 private:
  void note_writes(const Step& step) {
    if (std::holds_alternative<WriteTables>(step)) std::ranges::fill(ever_written_, 1);
    if (const auto* entries = std::get_if<WriteEntries>(&step)) {
      for (const EntryWrite& write : entries->batch) {
        if (raw(write.lid) < ever_written_.size()) ever_written_[write.lid] = 1;
      }
    }
  }

  bool take(const WriteTables& step) {
    entries_.write(step.forwarding);
    return land_entries();
  }
  bool take(const WriteEntries& step) {
    entries_.write(step.batch);
    return land_entries();
  }
  bool land_entries() {
    const bool safe = is_safe({multicast_, inactive_});
    entries_.land();
    return safe;
  }

  bool take(const WriteMulticast& step) {
    require_matching_shape(graph_, {goal_.tables.forwarding.shared(), {}, {}, step.trees});
    const std::vector<MulticastTree> mix = mix_multicast(graph_, multicast_, step.trees);
    const bool safe = is_safe({mix, inactive_});
    multicast_ = step.trees;
    return safe;
  }

  bool take(const ActivateCables& /*step*/) {
    const bool safe = is_safe({multicast_, inactive_, true});
    inactive_ = {};
    resting_.reset();
    return safe;
  }

  bool take(const WriteSl2Vl& step) {
    require_matching_shape(graph_, {goal_.tables.forwarding.shared(), {}, step.sl2vl, {}});
    if (auto mix = mix_sl2vl(goal_.fabric, graph_, sl2vl_, step.sl2vl, inactive_)) {
      if (!is_safe_with(*mix, {sls_})) return false;
    }
    sl2vl_ = step.sl2vl;
    has_unknown_sl2vl_ = false;
    forget_lanes();
    return true;
  }

  bool take(const AnnounceSls& step) {
    require_matching_shape(graph_, {goal_.tables.forwarding.shared(), step.sls, {}, {}});
    const bool any_sl = step.sls.group_count == 1;
    const bool was_any_sl = sls_->group_count == 1;
    if (any_sl != was_any_sl || (!any_sl && !keeps_sls(*sls_, step.sls))) {
      if (!is_safe_with(sl2vl_, {sls_, &step.sls})) return false;
      verdict_.outdates_connections |= !any_sl && has_traffic();
    }
    sls_ = &step.sls;
    forget_lanes();
    return true;
  }

  void forget_lanes() {
    lanes_of_goal_.reset();
    quick_.reset();
    exact_.reset();
    resting_.reset();
  }

  bool has_active_cable() const { return inactive_.size() < graph_.links.size(); }
  bool has_traffic() const { return has_active_cable() && !entries_.is_blank(); }

  bool has_lanes_of_goal() {
    if (!lanes_of_goal_) {
      lanes_of_goal_ =
          *sls_ == goal_.tables.path_sls &&
          compare_sl2vl(goal_.fabric, graph_, sl2vl_, goal_.tables.sl2vl) == Sl2VlChange::None;
    }
    return *lanes_of_goal_;
  }

  // Hosts' own tables can only drop packets, so it is safe to leave them out.
  std::unique_ptr<MixTraffic> traffic_with(const Sl2VlTables& sl2vl, const PathSls& sls) const {
    return std::make_unique<MixTraffic>(goal_, Sl2VlTables{sl2vl.switches, {}, {}}, sls,
                                        traffic_on(sls), threads_);
  }

  // For a step that changes lanes, with packets on the SLs of all these at once.
  bool is_safe_with(const Sl2VlTables& sl2vl, std::initializer_list<const PathSls*> all_sls) {
    if (!has_active_cable()) return true;
    std::vector<std::uint64_t> known;
    for (const PathSls* sls : all_sls) {
      const auto traffic = traffic_with(sl2vl, *sls);
      DependencyGraph dependencies = traffic->graph_with(known);
      traffic->send_multicast({multicast_, inactive_}, dependencies);
      traffic->send_before(entries_, traffic->destinations([](Lid) { return true; }), inactive_,
                           dependencies);
      verdict_.loop = find_credit_loop(dependencies);
      if (!verdict_.loop.empty()) return false;
      known = std::move(dependencies).bits();
    }
    return true;
  }

  bool is_safe(const Moment& moment) {
    if (proof_ != nullptr && has_lanes_of_goal() && is_safe_beside_goal(moment)) return true;
    return is_safe_alone(moment);
  }

  bool is_within_goal(const MulticastTree& tree) const {
    return std::ranges::any_of(goal_.tables.multicast, [&](const MulticastTree& whole) {
      const auto is_part = [](const auto& ports, const auto& all) {
        return ports == all || std::ranges::all_of(ports, [&](PortNumber port) {
                 return std::ranges::find(all, port) != all.end();
               });
      };
      return (tree.sls & ~whole.sls) == 0 && std::ranges::equal(tree.ports, whole.ports, is_part);
    });
  }

  // Adds only what differs from the goal to the goal's dependencies. A loop then proves nothing.
  bool is_safe_beside_goal(const Moment& moment) {
    if (proof_->traffic.unasked_sls != traffic_on(*sls_).unasked_sls) return false;
    const bool same_trees = std::ranges::all_of(
        moment.multicast, [&](const MulticastTree& tree) { return is_within_goal(tree); });
    const auto differs = [&](Lid lid) { return !entries_.is_within_goal(lid); };
    if (same_trees && entries_.is_within_goal()) return true;
    if (!quick_)
      quick_ =
          std::make_unique<MixTraffic>(goal_, goal_.tables.sl2vl, *sls_, proof_->traffic, threads_);
    DependencyGraph dependencies = quick_->graph_with(proof_->dependencies);
    if (!same_trees) quick_->send_multicast(moment, dependencies);
    const EntryFaults faults = send(*quick_, differs, moment, dependencies);
    if (!faults.circling.empty() || !find_credit_loop(dependencies, proof_->dependencies).empty())
      return false;
    withdrawn_.insert(faults.stranded.begin(), faults.stranded.end());
    return true;
  }

  bool is_safe_alone(const Moment& moment) {
    if (!exact_) exact_ = traffic_with(sl2vl_, *sls_);
    const auto moves = [&](Lid lid) { return ever_written_[lid] != 0; };
    if (!resting_) {
      DependencyGraph resting = exact_->graph_with();
      exact_->send_before(entries_, exact_->destinations(std::not_fn(moves)), inactive_, resting);
      resting_ = std::move(resting).bits();
    }
    DependencyGraph dependencies = exact_->graph_with(*resting_);
    exact_->send_multicast(moment, dependencies);
    const EntryFaults faults = send(
        *exact_, [&](Lid lid) { return moment.activates || moves(lid); }, moment, dependencies);
    withdrawn_.insert(faults.stranded.begin(), faults.stranded.end());
    if (!faults.circling.empty()) {
      verdict_.circling = *faults.circling.begin();
      return false;
    }
    std::vector<LoopStep> loop = find_credit_loop(dependencies);
    if (loop.empty()) return true;

    DependencyGraph before = exact_->graph_with(*resting_);
    exact_->send_multicast({multicast_, inactive_}, before);
    exact_->send_before(entries_, exact_->destinations(moves), inactive_, before);
    if (std::move(before).bits() != std::move(dependencies).bits()) {
      verdict_.loop = std::move(loop);
      return false;
    }
    verdict_.starts_with_loop = true;
    return true;
  }

  template <class Select>
  EntryFaults send(MixTraffic& traffic, Select select, const Moment& moment,
                   DependencyGraph& dependencies) const {
    // A block that is not full costs nearly as much as a full one, so few LIDs stay together.
    const std::vector<Destination> all = traffic.destinations(select);
    const auto changes = [&](Lid lid) {
      return all.size() <= block_size || moment.activates || entries_.is_written(lid);
    };
    EntryFaults faults;
    traffic.send_mixed(entries_,
                       traffic.destinations([&](Lid lid) { return select(lid) && changes(lid); }),
                       moment, dependencies, faults);
    traffic.send_before(entries_,
                        traffic.destinations([&](Lid lid) { return select(lid) && !changes(lid); }),
                        moment.inactive, dependencies);
    return faults;
  }

  const RoutedFabric& goal_;
  const SwitchGraph& graph_;
  const Proof* proof_;
  unsigned threads_;

  EntryState entries_;
  Sl2VlTables sl2vl_;
  const PathSls* sls_;
  std::span<const MulticastTree> multicast_;
  std::span<const LinkId> inactive_;
  bool has_unknown_sl2vl_;
  IdVector<Lid, std::uint8_t> ever_written_;

  // Each is made when it is first needed, and lasts as long as the lanes.
  std::optional<bool> lanes_of_goal_;
  std::unique_ptr<MixTraffic> quick_;
  std::unique_ptr<MixTraffic> exact_;
  std::optional<std::vector<std::uint64_t>> resting_;  // the dependencies of LIDs never written

  std::set<Lid> withdrawn_;
  ScheduleVerdict verdict_;
};

}  // namespace

ScheduleVerdict check_schedule(const TablesInForce& in_force, const Schedule& steps,
                               const RoutedFabric& goal, const Proof* goal_proof,
                               unsigned threads) {
  require_matching_shape(goal.graph, goal.tables);
  return ScheduleCheck(in_force, goal, goal_proof, threads).run(steps);
}

std::vector<std::string> describe(const Fabric& fabric, const SwitchGraph& graph,
                                  const ScheduleVerdict& verdict) {
  if (verdict.sound()) return {};
  if (!verdict.unsafe_step) return {"the update does not end with the planned tables"};
  Verdict of_mixes;
  of_mixes.loop = verdict.loop;
  std::vector<std::string> lines = describe(fabric, graph, of_mixes);
  if (verdict.circling)
    lines.push_back(fmt::format("packets to LID {} can circle", raw(*verdict.circling)));
  lines.insert(lines.begin(), fmt::format("step {} of the update is not safe in every order",
                                          *verdict.unsafe_step + 1));
  return lines;
}

}  // namespace osmlash
