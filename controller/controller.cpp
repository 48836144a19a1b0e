// The controller's events between updates, and what it tells and stores. controller_update.cpp has
// the update itself.
#include "controller/controller.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/describe.h"

namespace osmlash {
namespace {

// A drained switch goes on serving its own LID, and that of an adapter inside it.
bool sends_host_traffic(const Subnet& subnet, const DeviceRecord& record, PortRef out,
                        const std::set<NodeId>& drained) {
  const SwitchGraph& graph = subnet.seen.graph;
  if (drained.contains(out.node)) return false;
  const auto& entries = record.of(subnet.seen.fabric.nodes[out.node]).entries;
  return std::ranges::any_of(graph.endpoints, [&](const Endpoint& end) {
    if (!end.is_adapter() || drained.contains(graph.switches[end.at].node)) return false;
    const std::size_t last =
        std::min<std::size_t>(raw(end.base_lid) + end.lid_count, entries.size());
    for (std::size_t lid = raw(end.base_lid); lid < last; ++lid) {
      if (entries[lid] == raw(out.port)) return true;
    }
    return false;
  });
}

// "Safe to pull" rests on what the switches have acknowledged, not on what routing meant to send.
void mark_drains_in_use(const Subnet& subnet, const DeviceRecord& record, std::span<Drain> drains) {
  std::set<NodeId> switches;
  for (const Drain& drain : drains) {
    if (drain.state == DrainState::InForce && drain.at.port == PortNumber{0})
      switches.insert(drain.at.node);
  }
  const Fabric& fabric = subnet.seen.fabric;
  for (Drain& drain : drains) {
    drain.is_in_use = false;
    if (drain.state != DrainState::InForce) continue;
    for (const PortNumber port : fabric.nodes[drain.at.node].ports.ids()) {
      const PortRef near{drain.at.node, port};
      const auto far = fabric.port(near).peer;
      if (!far || !touches(fabric, near, drain.at)) continue;
      drain.is_in_use = drain.is_in_use || sends_host_traffic(subnet, record, near, switches) ||
                        sends_host_traffic(subnet, record, *far, switches);
    }
  }
}

bool is_alike(const MaintenanceState& one, const MaintenanceState& other) {
  return one.drain_file == other.drain_file && one.drained == other.drained &&
         one.damper == other.damper && one.error_damper == other.error_damper &&
         one.found_idle == other.found_idle && one.avoided == other.avoided &&
         one.inventory.released() == other.inventory.released();
}

}  // namespace

Actions Controller::handle(const RoutingFailed& failure) {
  has_failed_ = true;
  update_.stage = Update::Stage::Over;
  update_.is_complete = false;
  served_ = std::max(served_, failure.ticket);
  problems_ = {routing_failed};
  return std::exchange(actions_, {});
}

Actions Controller::handle(const SweepEnded& end) {
  if (!end.is_ours) {
    planner_ = {};
    lacking_ = {};
    orders_.clear();
    served_ = issued_;
    problems_ = {"osmlash does not route this subnet"};
    return {};
  }
  if (has_failed_ || !subnet_) return {};
  if (end.is_active) note_active_ports(end.is_active);  // a dry run starts from these
  mark_drains_in_use(*subnet_, record_, maintenance_.drains());
  store_if_changed();
  if (!lacking_.devices().empty()) wish(Actions::Wish::HeavySweepWhenDue);
  if (end.is_active && std::ranges::any_of(stuck_, end.is_active)) wish(Actions::Wish::HeavySweep);
  follow_jobs();
  planner_.prepare_for_repair();
  return std::exchange(actions_, {});
}

Actions Controller::handle(const OutcomeReported& report) {
  if (update_.ticket <= served_) return {};
  served_ = update_.ticket;
  problems_ = describe(lacking_.devices());
  if (!planner_.refusal().empty()) problems_.push_back(planner_.refusal());
  for (const Drain& drain : maintenance_.condition().drains) {
    if (drain.is_in_use && drain.part)
      problems_.push_back(describe(*drain.part) + " still carries routes between hosts");
  }
  if (problems_.empty() && (report.had_errors || !update_.is_complete))
    problems_.emplace_back("the sweep ended with errors, which OpenSM's log names");
  return std::exchange(actions_, {});
}

Actions Controller::handle(const Tick& tick) {
  now_ = tick.now;
  if (tick.drain_file_changed) wish(Actions::Wish::HeavySweep);
  if (planner_.current() && !has_failed_) {
    if (maintenance_.take_due_release(tick.now)) wish(Actions::Wish::HeavySweep);
    if (tick.names_changed) wish(Actions::Wish::Reroute);
    const std::string problem = jobs_.problem();
    if (tick.jobs_file) jobs_.read(*tick.jobs_file, subnet_->seen, actions_.log);
    // A fault that comes or goes moves nothing, but the status is renewed only with a routing.
    if (jobs_.problem() != problem) wish(Actions::Wish::Reroute);
    if (tick.jobs_file && update_.stage == Update::Stage::Over) follow_jobs();
    if (tick.counters && update_.stage == Update::Stage::Over) {
      const ErringCables before = maintenance_.condition().erring;
      if (maintenance_.note_errors(tick.counters, tick.now)) wish(Actions::Wish::Reroute);
      if (maintenance_.condition().erring != before) log(maintenance_.take_notices());
    }
  }
  return std::exchange(actions_, {});
}

Actions Controller::handle(JobSearch finished) {
  if (jobs_.note_result(std::move(finished), planner_.current().get(), actions_.log)) {
    wish(Actions::Wish::Reroute);
  } else if (update_.stage == Update::Stage::Over) {
    follow_jobs();
  }
  return std::exchange(actions_, {});
}

Actions Controller::handle(Order order) {
  orders_.emplace(++issued_, std::move(order));
  wish(Actions::Wish::HeavySweep);
  return std::exchange(actions_, {});
}

void Controller::follow_jobs() {
  const std::shared_ptr<const Plan>& plan = planner_.current();
  if (!plan || !update_.is_complete) return;
  if (jobs_.jobs().empty() && !plan->request.jobs.empty()) wish(Actions::Wish::Reroute);
  actions_.search = jobs_.next_search(plan);
}

void Controller::store_if_changed() {
  const MaintenanceState& state = maintenance_.state();
  if (!planner_.current() || !planner_.baseline()) return;
  if (is_stored_ && !update_.topology_changed && document_->baseline == planner_.baseline() &&
      document_->had_jobs == planner_.had_jobs() && is_alike(document_->maintenance, state)) {
    return;
  }
  actions_.store = {document_ ? document_->generation + 1 : 1, subnet_->manager_port,
                    planner_.baseline(), state, planner_.had_jobs()};
  document_ = std::make_shared<const StateDocument>(*actions_.store);
  is_stored_ = true;
}

RoutingStatus Controller::status() const {
  RoutingStatus status{planner_.current(),
                       {},
                       {},
                       lacking_.devices(),
                       maintenance_.condition(),
                       jobs_.problem(),
                       planner_.refusal(),
                       counters_,
                       document_ ? document_->generation : 0};
  if (status.plan) {
    status.warnings = warnings_of(*status.plan);
    status.errors = errors_of(*status.plan);
  }
  if (!status.refusal.empty()) status.warnings.push_back(status.refusal);
  std::ranges::move(describe(status.lacking), std::back_inserter(status.errors));
  if (has_failed_) status.errors.emplace_back(routing_failed);
  return status;
}

Situation Controller::situation() const {
  if (!planner_.current()) return {};
  return {planner_.current(), maintenance_.state().inventory.shared_known(), jobs_.placement(),
          maintenance_.condition().erring, maintenance_.counters().metering};
}

void Controller::require_plan() const {
  if (planner_.current()) return;
  throw std::runtime_error(
      "osmlash has not routed this subnet; it does once opensm has routing_engine lash");
}

const Subnet& Controller::subnet() const {
  require_plan();
  if (has_failed_ || !subnet_) throw std::runtime_error(routing_failed);
  return *subnet_;
}

Maintenance& Controller::maintenance() {
  subnet();
  return maintenance_;
}

void Controller::expect_change(Place place, Asker asker) {
  expected_[place] = {std::move(asker), now_ + std::chrono::minutes(1)};
}

Actions Controller::release(std::span<const std::optional<PortRef>> places, const Asker& asker) {
  for (const auto& place : places) {
    for (Notice& notice : maintenance().release(place)) {
      notice.asker = asker;
      notice.ending = ", on request";
      // What was held or idle enters the history with the sweep that uses it again.
      if (notice.part && notice.event.empty()) expect_change(notice.part->near.place, asker);
      log({std::move(notice)});
    }
  }
  return std::exchange(actions_, {});
}

std::shared_ptr<const Plan> Controller::rehearse(bool rebalance) {
  subnet();
  update_.intent.rebalance = rebalance;
  update_.intent.force = true;
  make_plan();
  return planner_.current();
}

void Controller::log(std::vector<Notice> notices) {
  std::ranges::move(notices, std::back_inserter(actions_.log));
}

}  // namespace osmlash
