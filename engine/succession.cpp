#include "engine/succession.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "engine/solve.h"

namespace osmlash {
namespace {

// Whether some entry leads to the link's cable, from either end.
IdVector<LinkId, std::uint8_t> cables_with_entries(const SwitchGraph& graph,
                                                   const ForwardingTables& forwarding) {
  std::vector<std::array<std::uint8_t, 256>> ports(graph.switches.size());
  for (const Lid lid : IdRange<Lid>(0, forwarding.lid_limit())) {
    const auto column = forwarding.toward(lid);
    for (std::size_t sw = 0; sw < column.size(); ++sw) ports[sw][raw(column[sw])] = 1;
  }
  IdVector<LinkId, std::uint8_t> used;
  for (const Link& link : graph.links) {
    used.push_back(ports[raw(link.from)][raw(link.from_port)] |
                   ports[raw(link.to)][raw(link.to_port)]);
  }
  return used;
}

class Successor {
 public:
  Successor(const RoutedFabric& seen, const PlanRequest& request, const TablesFound& found,
            std::span<const PortRef> also_avoided)
      : seen_(seen), request_(request), found_(found.forwarding) {
    request_.avoided = found.inactive;
    const auto used = cables_with_entries(seen.graph, found_);
    for (const auto ends : {std::span(found.avoided), also_avoided}) {
      for (const PortRef end : ends) {
        const LinkId link = seen.graph.link_at(seen.graph.switch_of[end.node], end.port);
        (link != no_link && used[link] != 0 ? in_use : request_.avoided).push_back(end);
      }
    }
    for (const LinkId id : used.ids()) {
      if (used[id] == 0 && id < seen.graph.links[id].reverse) unused_.push_back(id);
    }
    for (const Job& job : std::exchange(request_.jobs, {})) {
      for (const auto& rail : job.rails) job_ports_.insert(rail.begin(), rail.end());
    }
  }

  // Otherwise the tables lose nothing by becoming the baseline as they are.
  bool has_open_questions() const {
    return !unused_.empty() || !request_.avoided.empty() || !job_ports_.empty();
  }

  // Sets the idle cables, and also the baseline if the tables follow from it.
  Succession try_baseline(Method method, const Plan* as_left, bool had_jobs) const {
    Succession result;
    const Plan usual = solve(seen_, request_, method, {as_left ? as_left->baseline : nullptr});
    const auto wanted = cables_with_entries(seen_.graph, usual.tables.forwarding);
    for (const LinkId id : unused_) {
      const Link& link = seen_.graph.links[id];
      if (wanted[id] != 0)
        result.idle.push_back({seen_.graph.switches[link.from].node, link.from_port});
    }
    const Plan now = solve(seen_, without(result.idle), Method::Repair, {usual.baseline, &usual});
    const Plan& then = as_left != nullptr ? *as_left : now;
    if (explains(now.tables.forwarding, carry_over(then.graph, then.tables.forwarding, seen_.graph),
                 had_jobs)) {
      result.baseline = as_left != nullptr ? as_left->baseline : usual.baseline;
    }
    return result;
  }

  SharedBaseline adopt(std::span<const PortRef> idle) const {
    return solve(seen_, without(idle), Method::Adopt, {.in_force = &found_}).baseline;
  }

  std::vector<PortRef> in_use;

 private:
  PlanRequest without(std::span<const PortRef> idle) const {
    PlanRequest request = request_;
    request.avoided.insert(request.avoided.end(), idle.begin(), idle.end());
    return request;
  }

  // Entry by entry, since a master can die in the middle of an update.
  bool explains(const ForwardingTables& now, const ForwardingTables& then, bool had_jobs) const {
    for (const Endpoint& end : seen_.graph.endpoints) {
      const bool in_job = had_jobs || job_ports_.contains(seen_.fabric.port(end.port).guid);
      for (const Lid lid : end.lids()) {
        if ((in_job && end.is_host() && lid == end.base_lid) || found_.agrees_on(lid, now))
          continue;
        for (const SwitchId sw : seen_.graph.switches.ids()) {
          const PortNumber port = found_.at(sw, lid);
          if (port != no_port && port != now.at(sw, lid) && port != then.at(sw, lid)) return false;
        }
      }
    }
    return true;
  }

  const RoutedFabric& seen_;
  PlanRequest request_;
  const ForwardingTables& found_;
  std::vector<LinkId> unused_;
  std::set<Guid> job_ports_;
};

}  // namespace

Succession succeed(const RoutedFabric& seen, const PlanRequest& request, const TablesFound& found,
                   const Plan* as_left, bool had_jobs) {
  Succession result;
  if (as_left != nullptr) {
    result = Successor(seen, request, found, found.avoided_as_left)
                 .try_baseline(Method::Repair, as_left, had_jobs);
  }
  const Successor successor(seen, request, found, {});
  if (!result.baseline && successor.has_open_questions())
    result = successor.try_baseline(Method::Full, nullptr, false);
  result.in_use = successor.in_use;
  try {
    if (!result.baseline) result.baseline = successor.adopt(result.idle);
  } catch (const NotAdoptable& refusal) {
    result.not_adopted = refusal.reason;
    // What was never routed whole says nothing of anybody's intent.
    if (refusal.reason == NotAdoptable::Reason::TooFewRoutes) result.idle.clear();
  }
  return result;
}

}  // namespace osmlash
