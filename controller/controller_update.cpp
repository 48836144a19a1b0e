// One update, from the sweep that calls for it to the last acknowledgement: read what the record
// lacks, plan, and send the schedule step by step.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "controller/controller.h"
#include "controller/plan_notices.h"
#include "fabric/io/node_names.h"

namespace osmlash {

Actions Controller::handle(Sweep sweep) {
  const bool is_new_master = sweep.cause <= SweepCause::Takeover;
  now_ = sweep.now;
  if (is_new_master) become_master(sweep);
  const bool is_known = subnet_ && subnet_->seen.has_fabric_of(sweep.subnet.seen);
  auto subnet = std::make_shared<const Subnet>(Subnet{
      (is_known ? *subnet_ : sweep.subnet).seen.without_tables(), std::move(sweep.subnet.devices),
      std::move(sweep.subnet.unhealthy), sweep.subnet.manager_port});
  update_ = {.stage = Update::Stage::Probing,
             .intent = {.request = std::move(sweep.request), .now = sweep.now}};
  if (sweep.cause <= SweepCause::Fault || !is_known) {
    Maintenance next = maintenance_;  // it stays whole if memory runs out
    update_.topology_changed = next.observe(subnet->seen, sweep.now, sweep.flap_hold);
    const WatchedFile::Content& drains = sweep.drain_file;
    next.read_drains(drains.path, drains.text, drains.is_missing ? "" : drains.problem);
    maintenance_ = std::move(next);
  }
  subnet_ = std::move(subnet);
  has_failed_ = false;
  take_orders(sweep);
  record_.follow(*subnet_);
  lacking_.start_sweep();
  jobs_.read(sweep.jobs_file, subnet_->seen, actions_.log);
  std::erase_if(stuck_, [&](Place end) {
    const SwitchGraph& graph = subnet_->seen.graph;
    const SwitchId sw = graph.find(end.node);
    return sw == no_switch || graph.link_at(sw, end.port) == no_link ||
           subnet_->devices[graph.switches[sw].node].ports[end.port].is_active;
  });

  // With nothing to ask the switches, the plan is made while the subnet manager waits for one.
  const bool has_traffic = std::ranges::any_of(subnet_->seen.graph.switches, [&](const Switch& sw) {
    return subnet_->carries_traffic(sw.node);
  });
  const bool is_ready = !has_traffic || (!planner_.is_new_master() && next_reads().empty());
  update_.next_read = is_ready ? subnet_->devices.size() : 0;
  if (is_ready) make_plan();
  return std::exchange(actions_, {});
}

void Controller::become_master(const Sweep& sweep) {
  // A file is at least as new as what this process remembers, unless that could not be stored.
  if (sweep.stored &&
      (is_stored_ || !document_ || sweep.stored->generation > document_->generation))
    document_ = sweep.stored;
  std::vector<Guid> switches;
  for (const Switch& sw : sweep.subnet.seen.graph.switches) switches.push_back(sw.guid);
  if (document_ && !shares_a_switch(*document_, switches)) document_ = nullptr;
  planner_ = Planner(document_.get(), sweep.now, solver_);
  maintenance_ = document_ ? Maintenance(document_->maintenance) : Maintenance();
  is_stored_ = false;
  subnet_ = nullptr;
  record_ = {};
  lacking_ = {};
  in_effect_ = nullptr;
  orders_.clear();
  log({{Notice::Level::Unlogged,
        fmt::format("opensm on port {} {}", hex_of(sweep.subnet.manager_port),
                    sweep.cause == SweepCause::Takeover ? "took over" : "started as the master"),
        "master"}});
}

void Controller::take_orders(const Sweep& sweep) {
  Intent& intent = update_.intent;
  intent.rebalance = sweep.rebalance || sweep.cause == SweepCause::Command;
  update_.ticket = sweep.ticket;
  while (!orders_.empty() && orders_.begin()->first <= sweep.ticket) {
    const Order order = std::move(orders_.extract(orders_.begin()).mapped());
    intent.rebalance = intent.rebalance || order.rebalance;
    intent.force = intent.force || order.force;
    update_.asker = order.asker;
  }
  intent.is_urgent =
      !intent.rebalance && (update_.topology_changed || sweep.cause == SweepCause::Job);
}

Actions Controller::handle(const Acknowledgement& done) {
  using enum Update::Stage;
  if (update_.stage == Over) return {};
  note_failures(done.packets);
  if (done.is_active) note_activation(done.is_active);
  while (update_.stage != Over && actions_.work == Actions::Work::None) {
    if (update_.stage <= Reading) {
      actions_.packets = std::exchange(update_.stage, Reading) == Probing ? record_.probes(*subnet_)
                                                                          : std::vector<Packet>{};
      if (actions_.packets.empty()) actions_.packets = next_reads();
      if (actions_.packets.empty()) update_.stage = update_.rollout ? Sending : Planning;
    } else if (update_.stage == Planning) {
      replan_or_retreat();
    } else if (update_.rollout->is_done()) {
      finish_update(done.now);
    } else if (!start_work()) {
      finish_step();
    }
    if (!actions_.packets.empty()) actions_.work = Actions::Work::Send;
  }
  return std::exchange(actions_, {});
}

std::vector<Packet> Controller::next_reads() {
  std::vector<Packet> reads;
  while (update_.next_read < subnet_->devices.size() &&
         reads.size() < limits::max_waiting_packets) {
    std::ranges::move(record_.reads_of(*subnet_, static_cast<NodeId>(update_.next_read++)),
                      std::back_inserter(reads));
  }
  return reads;
}

void Controller::replan_or_retreat() {
  if (std::exchange(update_.verdict, Verdict::GoOn) != Verdict::Rediscover &&
      update_.plans < limits::max_plans_per_sweep) {
    make_plan();
    update_.stage = Update::Stage::Sending;
    return;
  }
  log({{Notice::Level::Warning,
        "a switch did not do its part, so the rest of the update waits for the next sweep",
        "interrupted"}});
  if (update_.plans < limits::max_plans_per_sweep) wish(Actions::Wish::HeavySweep);
  update_.rollout = Rollout::closing_inactive_cables(*subnet_, record_, planner_.current());
  update_.stage = Update::Stage::Retreating;
}

std::vector<PortRef> Controller::unusable_cables() const {
  const SwitchGraph& graph = subnet_->seen.graph;
  std::vector<PortRef> ends;
  for (const Link& link : graph.links) {
    const Switch& sw = graph.switches[link.from];
    if (lacking_.bypassed().contains(sw.guid) || stuck_.contains({sw.guid, link.from_port}))
      ends.push_back({sw.node, link.from_port});
  }
  return ends;
}

void Controller::take_over(const ForwardingTables& forwarding) {
  const SwitchGraph& graph = subnet_->seen.graph;
  TablesFound found{
      forwarding,
      {},
      maintenance_.decide(subnet_->seen, subnet_->unhealthy, {}, subnet_->manager_port)};
  // Another master's drain may be missing from our file only because nobody copied it.
  if (document_ && document_->author == subnet_->manager_port)
    found.avoided_as_left = maintenance_.avoided_before();
  for (const Link& link : graph.links) {
    const Switch& sw = graph.switches[link.from];
    if (!subnet_->is_active(link) || lacking_.bypassed().contains(sw.guid))
      found.inactive.push_back({sw.node, link.from_port});
  }
  const Succession succession = planner_.succeed(*subnet_, update_.intent.request, found);
  maintenance_.note_found(succession.idle, succession.in_use, found.inactive);
}

void Controller::make_plan() {
  const RoutedFabric& seen = subnet_->seen;
  const std::shared_ptr<const Plan> before = planner_.current();
  const std::optional<ForwardingTables> forwarding = record_.forwarding(*subnet_);
  Intent& intent = update_.intent;
  intent.request.jobs = jobs_.jobs();
  if (!before && forwarding) take_over(*forwarding);

  const std::vector<PortRef> unusable = unusable_cables();
  intent.request.avoided =
      maintenance_.decide(seen, subnet_->unhealthy, unusable, subnet_->manager_port);
  intent.avoided_anyway = maintenance_.avoided_before();
  intent.avoided_anyway.insert(intent.avoided_anyway.end(), unusable.begin(), unusable.end());
  intent.has_parts_out =
      !intent.request.avoided.empty() || !maintenance_.condition().drains.empty();
  intent.bypassed = lacking_.bypassed();
  intent.sls_in_effect = in_effect_ && in_effect_->sls ? &*in_effect_->sls : nullptr;
  intent.job_routes = before && before->request.jobs == jobs_.jobs() ? before->job_routes : nullptr;
  if (auto search = jobs_.take_result(); search && before && RunningJobs::suits(*search, *before)) {
    intent.request.jobs = std::move(search->jobs);
    intent.job_routes = std::move(search->routes);
  }
  const std::string refusal = planner_.refusal();
  Schedule steps = planner_.plan(*subnet_, record_, forwarding ? &*forwarding : nullptr, intent);
  const std::shared_ptr<const Plan>& plan = planner_.current();
  intent.rebalance = false;
  ++update_.plans;
  update_.rollout.emplace(*subnet_, record_, plan, std::move(steps));
  update_.step_is_started = false;
  maintenance_.note_routed(plan->request.avoided);
  actions_.stop_search = jobs_.is_search_stale(*plan);

  if (forwarding) {
    publish(in_effect_ ? in_effect_->sls : std::nullopt, record_.trees(plan->graph));
  } else {
    publish(plan->tables.path_sls, plan->tables.multicast);
  }
  log_plan(before.get());
  if (!planner_.refusal().empty() && planner_.refusal() != refusal)
    log({{Notice::Level::Warning, planner_.refusal(), "refused", {}, update_.asker}});
}

void Controller::log_plan(const Plan* before) {
  const Plan& plan = *planner_.current();
  const std::uint64_t moved = plan.diagnostics.transition.changes.moved;
  std::vector<Notice> notices = maintenance_.take_notices();
  std::erase_if(expected_, [&](const auto& change) { return change.second.second < now_; });
  for (Notice& notice : notices) {
    const bool can_be_asked_for =
        notice.event == "drained" || notice.event == "undrained" || notice.event == "released";
    if (!can_be_asked_for || !notice.part) continue;
    for (const auto& end : {notice.part->near, notice.part->far.value_or(notice.part->near)}) {
      if (auto change = expected_.extract(end.place))
        update_.asker = notice.asker = std::move(change.mapped().first);
    }
  }
  const bool is_for_jobs = notices.empty() && before != nullptr && plan.repaired() &&
                           before->after_faults == plan.after_faults;
  for (Notice& notice : notices)
    notice.ending = fmt::format("; this sweep moves {} entries", moved);
  log(notices_of(plan, before));
  log(std::move(notices));
  if (moved == 0) return;
  log({{Notice::Level::Unlogged,
        fmt::format("{} entries move{}", moved,
                    is_for_jobs       ? " to suit the jobs"
                    : plan.repaired() ? ""
                                      : " in a full routing"),
        is_for_jobs ? "jobs_routed" : "rerouted",
        {},
        update_.asker}});
}

void Controller::note_failures(std::span<const Packet> packets) {
  const Plan* plan = planner_.current().get();
  const bool lanes_matter = plan == nullptr || plan->vl_count > 1 || record_.has_layered_lanes();
  const std::vector<const Packet*> failed = record_.absorb(*subnet_, packets);
  std::set<NodeId> retried;
  for (const Packet* packet : failed) {
    if (!is_wide(*packet) || !update_.rollout) continue;
    single_writes_only_.insert(subnet_->seen.fabric.nodes[packet->node].guid);
    retried.insert(packet->node);
    update_.rollout->repeat_step();
  }
  for (const Packet* packet : failed) {
    // A probe that fails is repeated in the next sweep.
    if (retried.contains(packet->node) ||
        (!packet->written && packet->table == Table::Sl2Vl && !record_.has_layered_lanes()))
      continue;
    update_.verdict = std::max(update_.verdict, lacking_.note(*subnet_, *packet, lanes_matter));
  }
}

void Controller::note_active_ports(const IsActive& is_active) {
  Subnet subnet = *subnet_;
  const Fabric& fabric = subnet.seen.fabric;
  for (const NodeId id : fabric.nodes.ids()) {
    for (const PortNumber port : ports_with_tables(fabric.nodes[id])) {
      PortFacts& facts = subnet.devices[id].ports[port];
      facts.is_active = facts.is_active || is_active({fabric.nodes[id].guid, port});
      facts.passes_data = facts.passes_data || facts.is_active;
    }
  }
  subnet_ = std::make_shared<const Subnet>(std::move(subnet));
}

// A cable that stays inactive is avoided, unless it is the only way.
void Controller::note_activation(const IsActive& is_active) {
  note_active_ports(is_active);
  const SwitchGraph& graph = subnet_->seen.graph;
  for (const Link& link : graph.links) {
    const Switch& sw = graph.switches[link.from];
    if (subnet_->devices[sw.node].ports[link.from_port].is_active) continue;
    if (stuck_.insert({sw.guid, link.from_port}).second)
      update_.verdict = std::max(update_.verdict, Verdict::RouteAround);
  }
}

// False if the step has none left.
bool Controller::start_work() {
  actions_.packets = update_.rollout->writes(*subnet_, record_, single_writes_only_);
  if (!actions_.packets.empty()) return true;
  if (std::exchange(update_.step_is_started, true)) return false;
  const Step& step = update_.rollout->step();
  if (std::holds_alternative<ActivateCables>(step)) actions_.work = Actions::Work::ActivatePorts;
  if (const auto* announcement = std::get_if<AnnounceSls>(&step))
    publish(announcement->sls, in_effect_->trees);
  if (const auto* multicast = std::get_if<WriteMulticast>(&step)) {
    // Until all have answered, a switch may have the old trees or the new.
    std::vector<MulticastTree> either = record_.trees(subnet_->seen.graph);
    if (either != multicast->trees) actions_.work = Actions::Work::RebuildMulticast;
    for (const MulticastTree& tree : multicast->trees) {
      if (std::ranges::count(either, tree) == 0) either.push_back(tree);
    }
    record_.note_trees(subnet_->seen, std::move(either));
    publish(in_effect_->sls, multicast->trees);
  }
  return actions_.work != Actions::Work::None;
}

void Controller::finish_step() {
  update_.step_is_started = false;
  if (update_.verdict != Verdict::GoOn && update_.stage == Update::Stage::Sending) {
    update_.rollout.reset();
    update_.next_read = 0;
    update_.stage =
        update_.verdict == Verdict::Rediscover ? Update::Stage::Planning : Update::Stage::Reading;
    return;
  }
  if (const auto* multicast = std::get_if<WriteMulticast>(&update_.rollout->step()))
    record_.note_trees(subnet_->seen, multicast->trees);
  update_.rollout->finish_step();
}

void Controller::finish_update(WallTime now) {
  update_.rollout.reset();
  update_.is_complete = update_.stage == Update::Stage::Sending;
  if (update_.is_complete) {
    const Plan& plan = *planner_.current();
    const Transition& transition = plan.diagnostics.transition;
    record_.note_trees(plan, plan.tables.multicast);
    publish(plan.tables.path_sls, plan.tables.multicast);
    counters_.entries_moved += transition.changes.moved;
    if (transition.withdrawn_lids > 0) {
      const double seconds = std::chrono::duration<double>(now - update_.intent.now).count();
      counters_.lids_withdrawn += transition.withdrawn_lids;
      counters_.withdrawn_seconds += seconds;
      log({{Notice::Level::Warning,
            fmt::format("{} LIDs were without a route for up to {:.3f} s",
                        transition.withdrawn_lids, seconds),
            "withdrawn"}});
    }
    if (lacking_.readmit()) {
      update_.stage = Update::Stage::Planning;
      return;
    }
  }
  update_.stage = Update::Stage::Over;
  log(lacking_.conclude(update_.is_complete));
  actions_.sweep_is_in_error = !update_.is_complete || lacking_.puts_sweep_in_error();
}

void Controller::publish(std::optional<PathSls> sls, std::vector<MulticastTree> trees) {
  actions_.publish = in_effect_ = std::make_shared<const InEffect>(
      InEffect{planner_.current(), std::move(sls), std::move(trees)});
}

}  // namespace osmlash
