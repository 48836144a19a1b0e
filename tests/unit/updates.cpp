#include "tests/unit/updates.h"

#include <cstdlib>
#include <stdexcept>

#include "engine/solve.h"

namespace osmlash {

unsigned setting(const char* name, unsigned fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? static_cast<unsigned>(std::stoul(value)) : fallback;
}

std::unique_ptr<Plan> checked_plan(const Fabric& fabric, const PlanRequest& request,
                                   const Plan* earlier) {
  Past past;
  if (earlier != nullptr) past.baseline = earlier->baseline;
  past.previous = earlier;
  // As in the plugin, a repair does not wait for the search.
  past.may_search = earlier == nullptr || earlier->request.jobs != request.jobs;
  auto plan = std::make_unique<Plan>(solve(
      RoutedFabric(fabric), request, earlier != nullptr ? Method::Repair : Method::Full, past));
  const Traffic traffic{.unasked_sls = plan->layer_count == 1 ? SlSet{0xffff} : SlSet{0},
                        .deliberate_drops = plan->lanes.deliberate_drops()};
  plan->verdict = check(plan->fabric, plan->graph, plan->tables, traffic);
  if (!plan->verdict.sound()) throw std::logic_error("the plan is not sound");
  return plan;
}

TablesInForce left_by(const Plan& old, const Plan& plan) {
  const SwitchGraph& graph = plan.graph;
  TablesInForce in_force{
      {carry_over(old.graph, old.tables.forwarding, graph), old.tables.path_sls, {}, {}}};
  Tables& tables = in_force.tables;
  IdVector<Lid, std::uint8_t> is_owned(graph.lid_limit);
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) is_owned[lid] = 1;
  }
  for (const Lid lid : IdRange<Lid>(1, graph.lid_limit)) {
    if (is_owned[lid] == 0) std::ranges::fill(tables.forwarding.toward(lid), no_port);
  }
  tables.sl2vl.hosts = old.tables.sl2vl.hosts;
  for (const MulticastTree& tree : old.tables.multicast)
    tables.multicast.push_back({tree.mlid, tree.sls, {}});
  for (const SwitchId sw : graph.switches.ids()) {
    const SwitchId was = old.graph.find(graph.switches[sw].guid);
    if (was == no_switch) in_force.unknown_sl2vl.push_back(sw);
    if (!old.tables.sl2vl.switches.empty()) {
      const std::size_t ports = graph.switches[sw].link_at.size();
      tables.sl2vl.switches.push_back(was != no_switch
                                          ? old.tables.sl2vl.switches[was]
                                          : SwitchSl2Vl{IdVector<PortNumber, std::uint8_t>(ports),
                                                        {IdVector<PortNumber, Sl2Vl>(ports)}});
    }
    for (std::size_t i = 0; i < tables.multicast.size(); ++i) {
      auto& ports = tables.multicast[i].ports.emplace_back();
      if (was != no_switch) ports = old.tables.multicast[i].ports[was];
    }
    for (const LinkId link : graph.links_from(sw)) {
      if (was == no_switch || old.graph.link_at(was, graph.links[link].from_port) == no_link)
        in_force.inactive.push_back(link);
    }
  }
  return in_force;
}

ProvedSchedule schedule_between(const Plan& old, const Plan& plan) {
  const RoutingInForce last{old.graph, old.routing};
  return schedule_update(left_by(old, plan), plan, &last);
}

void switch_off(Fabric& fabric, NodeId node) {
  for (const PortNumber port : fabric.nodes[node].ports.ids()) fabric.disconnect({node, port});
  fabric.nodes[node].kind = NodeKind::Ca;
}

std::size_t batch_count(const Schedule& steps) {
  return static_cast<std::size_t>(std::ranges::count_if(steps, [](const Step& step) {
    return std::holds_alternative<WriteEntries>(step) || std::holds_alternative<WriteTables>(step);
  }));
}

}  // namespace osmlash
