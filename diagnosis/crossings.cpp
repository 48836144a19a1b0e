#include "diagnosis/crossings.h"

#include <algorithm>

namespace osmlash {

std::optional<Wire> wire_from(const Fabric& fabric, const SwitchGraph& graph, PortRef port) {
  if (graph.switch_of[port.node] != no_switch) return Wire{graph.switch_of[port.node], port.port};
  const auto peer = fabric.port(port).peer;
  if (!peer || graph.switch_of[peer->node] == no_switch) return std::nullopt;
  return Wire{graph.switch_of[peer->node], peer->port, true};
}

PortRef sender_of(const Fabric& fabric, const SwitchGraph& graph, Wire wire) {
  const PortRef on_switch{graph.switches[wire.at].node, wire.port};
  return wire.from_host ? fabric.port(on_switch).peer.value_or(on_switch) : on_switch;
}

Crossings::Crossings(const Fabric& fabric, const SwitchGraph& graph,
                     const ForwardingTables& forwarding, std::span<const Job> jobs)
    : fabric_(fabric), graph_(graph), crossings_(graph.switches.size()) {
  if (jobs.empty()) return;
  wires_ = wires_of_jobs(graph, forwarding, demand_of(fabric, graph, jobs));
  for (std::size_t job = 0; job < wires_.size(); ++job) {
    for (const Wire wire : wires_[job]) crossings_[wire.at].emplace_back(wire, job);
  }
  for (std::vector<Crossing>& at_switch : crossings_) std::ranges::sort(at_switch);
}

std::vector<std::size_t> Crossings::jobs_across(PortRef end) const {
  std::vector<std::size_t> jobs;
  for (const PortRef port : {end, fabric_.port(end).peer.value_or(end)}) {
    const auto wire = wire_from(fabric_, graph_, port);
    if (wire) std::ranges::copy(jobs_on(*wire), std::back_inserter(jobs));
  }
  std::ranges::sort(jobs);
  jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
  return jobs;
}

std::vector<std::size_t> Crossings::jobs_on(Wire wire) const {
  std::vector<std::size_t> jobs;
  const std::vector<Crossing>& all = crossings_[wire.at];
  auto one = std::ranges::lower_bound(all, wire, {}, &Crossing::first);
  for (; one != all.end() && one->first == wire; ++one) jobs.push_back(one->second);
  return jobs;
}

bool Crossings::passes(std::size_t job, SwitchId sw) const {
  return std::ranges::binary_search(wires_[job], sw, {}, &Wire::at);
}

}  // namespace osmlash
