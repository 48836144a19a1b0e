#include "maintenance/maintenance.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "fabric/slow_cables.h"
#include "maintenance/hold_budget.h"

namespace osmlash {

Maintenance::Maintenance(MaintenanceState state) : state_(std::move(state)) {
  for (const auto& [text, place] : state_.drained) entries_.push_back({0, text});
  const Fabric& known = state_.inventory.known();
  for (const PortRef end : state_.avoided) {
    for (const PortRef side : {end, known.port(end).peer.value_or(end)})
      avoided_as_stored_.insert({place_of(known, side), place_of(known, {side.node})});
  }
}

bool Maintenance::observe(const RoutedFabric& seen, WallTime now, std::chrono::seconds first_hold) {
  Inventory& inventory = state_.inventory;
  const std::vector<TopologyChange> changes = inventory.observe(seen);
  const auto is_forgotten = [&](PortRef at) {
    return raw(at.port) >= inventory.known().nodes[at.node].ports.size();
  };
  std::erase_if(changes_, [&](const TopologyChange& change) { return is_forgotten(change.at); });
  changes_.insert(changes_.end(), changes.begin(), changes.end());
  state_.damper.observe(inventory, changes, now, first_hold);
  first_hold_ = first_hold;
  next_release_ = state_.damper.next_release();
  std::erase_if(state_.error_damper.records, [&](const auto& record) {
    return is_forgotten(record.first) || !inventory.known().port(record.first).peer;
  });
  std::erase_if(state_.drained, [&](const auto& drain) { return is_forgotten(drain.second); });
  std::erase_if(state_.avoided, is_forgotten);
  std::erase_if(state_.found_idle,
                [&](PortRef at) { return is_forgotten(at) || !inventory.known().port(at).peer; });
  std::set<PortRef> fresh_cables;
  for (const TopologyChange& change : changes) {
    const Part part = part_at(inventory.known(), change.at);
    if (change.kind != TopologyChange::Kind::Went && part.is_cable() && !part.is_at_host())
      fresh_cables.insert(change.at);
  }
  keep_idle_switches_idle(fresh_cables);
  condition_.slow.clear();
  for (const SlowCable& slow : find_slow_cables(seen.fabric, seen.graph)) {
    condition_.slow.push_back({part_at(seen.fabric, slow.from),
                               rate_name_of(seen.fabric.port(slow.from)),
                               rate_name_of(seen.fabric.port(slow.usual))});
  }
  return std::ranges::any_of(changes, [&](const TopologyChange& change) {
    return !part_at(inventory.known(), change.at).is_at_host();
  });
}

bool Maintenance::take_due_release(WallTime now) {
  if (now < next_release_) return false;
  next_release_ = WallTime::max();
  return true;
}

bool Maintenance::note_errors(std::shared_ptr<const CounterReport> report, WallTime now) {
  bool has_begun = false;
  counters_time_ = now;
  if (report != counters_) {
    counters_ = std::move(report);
    list_erring();
    has_begun = state_.error_damper.begin_holds(*condition_.erring, now, first_hold_);
  }
  return state_.error_damper.end_holds(*condition_.erring, counters_->metering, now, first_hold_) ||
         has_begun;
}

void Maintenance::read_drains(const std::string& file, std::string_view text,
                              const std::string& problem) {
  state_.drain_file = condition_.drain_file = file;
  condition_.drain_file_problem = problem;
  try {
    if (problem.empty()) entries_ = parse_drain_file(text, file);
  } catch (const std::runtime_error& fault) {
    condition_.drain_file_problem = fault.what();
  }
}

void Maintenance::note_found(std::span<const PortRef> idle, std::span<const PortRef> in_use,
                             std::span<const PortRef> inactive) {
  const Inventory& inventory = state_.inventory;
  for (const PortRef end : idle)
    state_.found_idle.insert(inventory.cable_at(inventory.known_as(end)));
  for (const PortRef end : in_use)
    state_.found_idle.erase(inventory.cable_at(inventory.known_as(end)));
  std::set<PortRef> fresh_cables;
  for (const PortRef end : inactive)
    fresh_cables.insert(inventory.cable_at(inventory.known_as(end)));
  keep_idle_switches_idle(fresh_cables);
}

std::vector<PortRef> Maintenance::decide(const RoutedFabric& seen,
                                         std::span<const PortRef> unhealthy,
                                         std::span<const PortRef> unusable, Guid manager_port) {
  const Fabric& fabric = seen.fabric;
  const Inventory& inventory = state_.inventory;
  condition_.drains = judge_drains(fabric, inventory, state_.drained, entries_, manager_port);
  state_.drained.clear();
  for (const Drain& drain : condition_.drains) {
    if (drain.part) state_.drained.emplace(drain.entry.text, drain.known);
  }
  // Whoever works on a drained part may plug it in and out as often as they like.
  for (const Drain& drain : condition_.drains) {
    if (drain.part && !drain.is_faulty())
      state_.damper.records.erase(inventory.cable_at(drain.known));
  }
  std::erase_if(state_.found_idle, [&](PortRef at) { return is_drained(at); });
  std::erase_if(state_.error_damper.records,
                [&](const auto& record) { return is_drained(record.first); });
  list_erring();
  list_parts();

  std::vector<PortRef> suspects(unusable.begin(), unusable.end());
  for (const PortRef idle : state_.found_idle) {
    if (const auto at = inventory.in_sight(idle)) suspects.push_back(*at);
  }
  HoldBudget budget(seen);
  for (const PortRef at : unhealthy)
    budget.grant(at, {part_at(fabric, at), Hold::Cause::Unhealthy});
  for (const auto& [known, record] : state_.damper.records) {
    const auto at = inventory.in_sight(known);
    if (!record.is_held || !at) continue;
    const auto until = std::chrono::ceil<std::chrono::seconds>(record.until.time_since_epoch());
    const Hold hold{part_at(fabric, *at), Hold::Cause::Flapping, record.failures,
                    record.length.count(), until.count()};
    hold.part.is_cable() ? budget.grant(*at, hold) : budget.ask(*at, hold);
  }
  for (const PortRef known : state_.error_damper.held()) {
    const unsigned holds = state_.error_damper.records.at(known).holds;
    if (const auto at = inventory.in_sight(known))
      budget.ask(*at, {part_at(fabric, *at), Hold::Cause::Errors, holds});
  }
  const std::vector<PortRef> held = budget.cables();
  suspects.insert(suspects.end(), held.begin(), held.end());
  std::vector<PortRef> avoided = cables_to_avoid(fabric, condition_.drains, suspects);
  condition_.holds = budget.holds(avoided);
  return avoided;
}

void Maintenance::note_routed(std::span<const PortRef> avoided) {
  state_.avoided.clear();
  for (const PortRef end : avoided) state_.avoided.push_back(state_.inventory.known_as(end));
}

std::vector<PortRef> Maintenance::avoided_before() const {
  std::vector<PortRef> ends;
  for (const PortRef known : state_.avoided) {
    if (const auto at = state_.inventory.in_sight(known)) ends.push_back(*at);
  }
  return ends;
}

std::vector<Notice> Maintenance::release(std::optional<PortRef> place) {
  const Fabric& known = state_.inventory.known();
  const auto is_meant = [&](PortRef at) { return !place || touches(known, at, *place); };
  std::vector<Notice> notices = put_back(place);
  std::erase_if(state_.damper.records, [&](const auto& record) {
    if (!is_meant(record.first) || !record.second.is_held) return false;
    notices.push_back(news_of(part_at(known, record.first), "is released"));
    return true;
  });
  for (auto& [at, record] : state_.error_damper.records) {
    if (!is_meant(at) || !std::exchange(record.is_held, false)) continue;
    record.until = counters_time_;
    notices.push_back(news_of(part_at(known, at), "is released"));
  }
  for (const PortRef at : state_.inventory.down()) {
    if (!is_meant(at) || is_drained(at)) continue;
    state_.inventory.release(at);
    state_.damper.records.erase(at);
    notices.push_back(news_of(part_at(known, at), "no longer counts as down", "written_off"));
  }
  list_parts();
  return notices;
}

std::vector<Notice> Maintenance::put_back(std::optional<PortRef> place) {
  const Fabric& known = state_.inventory.known();
  const std::vector<PortRef> parts = idle_parts();
  std::vector<Notice> notices;
  const bool is_whole = !place || std::ranges::count(parts, *place) > 0;
  for (const PortRef at :
       is_whole ? parts : std::vector(state_.found_idle.begin(), state_.found_idle.end())) {
    if (place && !touches(known, at, *place)) continue;
    std::erase_if(state_.found_idle, [&](PortRef cable) { return touches(known, cable, at); });
    notices.push_back(news_of(part_at(known, at), "is put back to use"));
  }
  list_parts();
  return notices;
}

std::vector<Notice> Maintenance::take_notices() {
  std::vector<Notice> notices = notices_of(state_.inventory.known(), std::exchange(changes_, {}),
                                           std::exchange(noticed_, condition_), condition_);
  // The history has it already.
  for (Notice& notice : notices) {
    const bool lasts =
        notice.event == "drained" || notice.event == "held" || notice.event == "found_idle";
    if (lasts && notice.part && avoided_as_stored_.contains(notice.part->near.place))
      notice.event = {};
  }
  avoided_as_stored_.clear();
  return notices;
}

bool Maintenance::is_drained(PortRef at) const {
  return std::ranges::any_of(condition_.drains, [&](const Drain& drain) {
    return drain.part && !drain.is_faulty() && touches(state_.inventory.known(), at, drain.known);
  });
}

// One without hosts, if all its cables are idle but the one that its own LID needs.
bool Maintenance::is_idle_switch(NodeId node, const std::set<PortRef>& uncounted) const {
  const Fabric& known = state_.inventory.known();
  unsigned idle = 0;
  unsigned busy = 0;
  for (const PortNumber port : known.nodes[node].ports.ids()) {
    const auto peer = known.port({node, port}).peer;
    if (peer && known.nodes[peer->node].is_host()) return false;
    const PortRef cable = state_.inventory.cable_at({node, port});
    if (state_.found_idle.contains(cable)) {
      ++idle;
    } else if (peer && known.nodes[peer->node].is_switch() &&
               !state_.inventory.missing().contains(*peer) && !uncounted.contains(cable)) {
      ++busy;
    }
  }
  return busy <= 1 && idle > 1;
}

// Such a switch may be drained, and one more cable would give it traffic.
void Maintenance::keep_idle_switches_idle(const std::set<PortRef>& fresh_cables) {
  if (state_.found_idle.empty()) return;
  std::set<PortRef> idle;
  for (const PortRef near : fresh_cables) {
    const PortRef far = state_.inventory.known().port(near).peer.value_or(near);
    if (is_idle_switch(near.node, fresh_cables) || is_idle_switch(far.node, fresh_cables))
      idle.insert(near);
  }
  state_.found_idle.merge(idle);
}

// An idle switch stands for its cables.
std::vector<PortRef> Maintenance::idle_parts() const {
  const Fabric& known = state_.inventory.known();
  std::set<PortRef> parts;
  for (const PortRef near : state_.found_idle) {
    const PortRef far = known.port(near).peer.value_or(near);
    parts.insert(is_idle_switch(near.node)  ? PortRef{near.node}
                 : is_idle_switch(far.node) ? PortRef{far.node}
                                            : near);
  }
  return {parts.begin(), parts.end()};
}

void Maintenance::list_erring() {
  std::vector<ErringCable> cables = erring_cables(state_.inventory, *counters_);
  std::erase_if(cables, [&](const ErringCable& cable) { return is_drained(cable.known); });
  if (!cables.empty() || !condition_.erring->empty())
    condition_.erring = std::make_shared<std::vector<ErringCable>>(std::move(cables));
}

void Maintenance::list_parts() {
  const Fabric& known = state_.inventory.known();
  condition_.down.clear();
  for (const PortRef at : state_.inventory.down()) {
    if (!is_drained(at)) condition_.down.push_back(part_at(known, at));
  }
  std::ranges::sort(condition_.down, {},
                    [](const Part& part) { return std::pair(part.is_cable(), part.near.place); });
  condition_.found_idle.clear();
  for (const PortRef at : idle_parts()) condition_.found_idle.push_back(part_at(known, at));
}

}  // namespace osmlash
