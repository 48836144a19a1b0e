#include "routing/schedule/partial_schedule.h"

#include <algorithm>
#include <utility>

namespace osmlash {

PartialSchedule::PartialSchedule(const SwitchGraph& routed, ForwardingTables in_force,
                                 std::span<const LinkId> inactive, std::vector<LinkId> avoided)
    : graph(routed),
      now_(std::move(in_force)),
      destinations_(destinations_of(routed)),
      inactive_(inactive),
      avoided_(std::move(avoided)) {}

void PartialSchedule::roll_back(const Checkpoint& point) {
  now_ = point.tables.shared();
  inactive_ = point.inactive;
  steps.resize(point.step_count);
}

std::vector<DestinationLid> PartialSchedule::differing_from(const ForwardingTables& tables) const {
  std::vector<DestinationLid> found;
  std::ranges::copy_if(destinations_, std::back_inserter(found),
                       [&](const DestinationLid& to) { return !now_.agrees_on(to.lid, tables); });
  return found;
}

std::vector<DestinationLid> PartialSchedule::move(const Layering& layering, const WriteRules& rules,
                                                  const ForwardingTables& to) {
  auto [batches, stuck] = order_writes(graph, layering, rules, differing_from(to), now_, to);
  if (stuck.empty()) {
    for (Batch& batch : batches) steps.emplace_back(WriteEntries{std::move(batch)});
    now_ = to.shared();
  } else {
    for (Batch& batch : batches) take(std::move(batch));
  }
  return std::move(stuck);
}

std::vector<DestinationLid> PartialSchedule::activate_and_move(const Layering& layering,
                                                               const TurnRule& rule,
                                                               const ForwardingTables& to) {
  if (!inactive_.empty()) {
    if (move(layering,
             {.turns = rule, .max_batches = 1, .admits_goal = true, .inactive = inactive_}, to)
            .empty())
      return {};
    activate();
  }
  return move(layering, {.turns = rule, .makes_way = rule.journal != nullptr, .admits_goal = true},
              to);
}

void PartialSchedule::activate() {
  if (!std::exchange(inactive_, {}).empty()) steps.emplace_back(ActivateCables{});
}

bool PartialSchedule::clear_dead_entries(const Layering& layering) {
  IdVector<LinkId, std::uint8_t> is_inactive(graph.links.size());
  for (const LinkId link : inactive_) is_inactive[link] = 1;
  Entries entries(graph, layering);
  Batch batch;
  for (const DestinationLid& to : destinations_) {
    const auto column = now().toward(to.lid);
    entries.read(to, column);
    for (LinkId& via : entries.via) {
      if (via != no_link && is_inactive[via] != 0) via = no_link;
    }
    for (const SwitchId sw : graph.switches.ids()) {
      if (!entries.arrives(sw) && graph.link_at(sw, column[raw(sw)]) != no_link)
        batch.push_back({sw, to.lid, no_port});
    }
  }
  const bool any = !batch.empty();
  take(std::move(batch));
  return any;
}

void PartialSchedule::withdraw(std::span<const DestinationLid> lids, const ForwardingTables& to) {
  Batch batch;
  for (const DestinationLid& one : lids) {
    for (const SwitchId sw : graph.switches.ids()) {
      const PortNumber port = now().at(sw, one.lid);
      if (port != to.at(sw, one.lid) && graph.link_at(sw, port) != no_link)
        batch.push_back({sw, one.lid, no_port});
    }
  }
  take(std::move(batch));
}

void PartialSchedule::take_reversed(const Schedule& way_back, ForwardingTables origin) {
  std::vector<Batch> undoing;
  for (const Step& step : way_back) {
    for (EntryWrite& write : undoing.emplace_back(std::get<WriteEntries>(step).batch))
      std::swap(write.port, origin.at(write.at, write.lid));
  }
  for (; !undoing.empty(); undoing.pop_back()) take(std::move(undoing.back()));
}

void PartialSchedule::take(Batch batch) {
  if (batch.empty()) return;
  for (const EntryWrite& write : batch) now_.at(write.at, write.lid) = write.port;
  steps.emplace_back(WriteEntries{std::move(batch)});
}

}  // namespace osmlash
