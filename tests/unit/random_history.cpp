#include "tests/unit/random_history.h"

#include <fmt/core.h>

#include "engine/update.h"
#include "fabric/generate/generate.h"

namespace osmlash {

RandomHistory::RandomHistory(unsigned seed, Size size) : random_(seed) {
  choose_shape(size);
  shape += fmt::format(" hosts={} tangle={} seed={}", size == Size::Tiny ? 1 : 1 + below(3),
                       below(2), seed);
  whole_ = generate_fabric(shape);
  request_.threads = 1;
  choose_options();
  if (below(3) == 0) change_faults();
  plan = checked_plan(present(), request_);
}

void RandomHistory::choose_shape(Size size) {
  const unsigned family = below(size == Size::Tiny ? 7 : 8);
  is_tree = family < 2;
  if (size == Size::Tiny) {
    constexpr std::array shapes{"fattree:3x2", "fattree:4x2", "torus:3x3", "ring:5",
                                "ring:8",      "hyperx:2x3",  "random:8x3"};
    shape = shapes.at(family);
    return;
  }
  const unsigned a = below(4);
  const unsigned b = below(3);
  const std::array shapes{
      fmt::format("fattree:{}x{} trunk={} cut={}", 4 + 2 * a, 2 + b, 1 + below(2), 4 * below(2)),
      fmt::format("fattree3:{} cut={}", a == 0 ? 6 : 4, 3 * b),
      fmt::format("torus:{}x{}", 3 + a, 4 + b),
      fmt::format("dragonfly:{}x{}", 3 + a / 2, 1 + b / 2),
      fmt::format("dragonflyplus:{}x{}", 3 + a / 2, 2 + b / 2),
      fmt::format("hyperx:{}x{}", 3 + a / 2, 3 + b), fmt::format("random:{}x{}", 12 + 6 * a, 3 + b),
      // Only long cycles need several SLs.
      fmt::format("torus:{}x{}", 7 + a, 2 + b / 2)};
  shape = shapes.at(family);
}

void RandomHistory::choose_options() {
  request_.max_vls = below(4) == 0 ? 1 : 1 + below(8);
  request_.clients = below(2) == 0 ? Clients::AnySl : Clients::PathSl;
}

PortRef RandomHistory::any_cable() {
  const SwitchGraph graph(whole_);
  const Link& link = graph.links[LinkId{below(graph.links.size())}];
  return {graph.switches[link.from].node, link.from_port};
}

// Up to three things at once.
void RandomHistory::change_faults() {
  for (unsigned count = below(3) == 0 ? 2 + below(2) : 1; count > 0; --count) {
    const bool of_switch = below(3) == 0;
    const auto toggle = [&](auto& faults, auto fresh, unsigned most) {
      if (below(most + 1) < faults.size()) {
        faults.erase(faults.begin() + below(faults.size()));
      } else {
        faults.push_back(fresh);
      }
    };
    const PortRef cable = any_cable();
    if (of_switch) toggle(dead_, cable.node, 1);
    if (!of_switch) toggle(cut_, cable, 4);
  }
}

// No job, or up to two small ones. The search for larger ones would take most of the time.
void RandomHistory::change_jobs() {
  request_.jobs.assign(below(3), Job{std::vector<std::vector<Guid>>(1)});
  for (const Endpoint& end : plan->graph.endpoints) {
    const unsigned job = below(plan->graph.host_count / 6 + 2);
    if (end.is_host() && job < request_.jobs.size())
      request_.jobs[job].rails[0].push_back(plan->fabric.port(end.port).guid);
  }
  std::erase_if(request_.jobs, [](const Job& job) { return job.rails[0].size() < 2; });
}

Fabric RandomHistory::present() const {
  Fabric fabric = whole_;
  for (const PortRef end : cut_) fabric.disconnect(end);
  for (const NodeId node : dead_) switch_off(fabric, node);
  return fabric;
}

void RandomHistory::advance() {
  const unsigned event = below(20);
  is_routed_anew = event < 3;
  if (event == 0) choose_options();
  if (is_routed_anew) request_.jobs.clear();
  if (event > 3 && event < 7) change_jobs();
  if (event >= 7) change_faults();
  const Fabric fabric = present();
  request_.avoided.clear();
  if (const PortRef end = any_cable(); event == 3 && fabric.port(end).peer) {
    Fabric drained = fabric;
    drained.disconnect(end);
    const SwitchGraph graph(drained);
    const NodeId peer = fabric.port(end).peer->node;
    if (distances_from(graph, graph.switch_of[end.node])[graph.switch_of[peer]] != unreachable)
      request_.avoided = {end};
  }
  old = std::move(plan);
  if (!is_routed_anew) {
    plan = checked_plan(fabric, request_, old.get());
    return;
  }
  const auto in_force = [&](const Plan& next) { return left_by(*old, next); };
  plan = scheduled_plan(RoutedFabric(fabric), request_, {.previous = old.get()}, in_force).plan;
}

}  // namespace osmlash
