#include "verify/completion_wires.h"

#include <algorithm>
#include <map>
#include <utility>

namespace osmlash::verify {

Wires::Wires(const SwitchGraph& switches)
    : graph(switches), link_count_(static_cast<std::uint32_t>(graph.links.size())) {
  std::vector<std::uint32_t> known;
  for (const Endpoint& end : graph.endpoints) {
    if (end.is_host() && end.mbps != 0) known.push_back(end.mbps);
  }
  if (known.empty() && !graph.links.empty()) known.push_back(graph.links.front().mbps);
  if (!known.empty()) {
    const auto middle = known.begin() + std::ssize(known) / 2;
    std::ranges::nth_element(known, middle);
    usual_rate_ = rate_of(*middle);
  }
  rates_.reserve(link_count_ + 2 * graph.endpoints.size());
  for (const Link& link : graph.links) rates_.push_back(rate_of(link.mbps));
  for (const Endpoint& end : graph.endpoints) rates_.insert(rates_.end(), 2, rate_of(end.mbps));
}

Wire Wires::operator[](WireIndex wire) const {
  if (wire < link_count_) {
    const Link& link = graph.links[LinkId{wire}];
    return {link.from, link.from_port};
  }
  const Endpoint& end = graph.endpoints[(wire - link_count_) / 2];
  return {end.at, end.switch_port, (wire - link_count_) % 2 == 0};
}

std::vector<SparseSums::Entry> SparseSums::take() {
  std::vector<Entry> entries;
  entries.reserve(used_.size());
  for (const std::uint32_t index : used_)
    entries.push_back({index, std::exchange(sums_[index], 0)});
  used_.clear();
  return entries;
}

FlowCounter::FlowCounter(const Wires& wires, const ForwardingTables& forwarding)
    : wires_(wires), forwarding_(forwarding), visits_(wires.graph.switches.size()) {}

bool FlowCounter::count(const RankGroup& group, std::uint32_t step, SparseSums& flows) {
  if (group.pattern == Collective::Flood) return count_flood(group, flows);
  bool delivered = true;
  for (std::uint32_t to = 0; to < group.size(); ++to) {
    aim_at(group.ranks[to]);
    group.for_each_flow_to(to, [&](std::uint32_t from, std::uint32_t its_step) {
      if (its_step != step) return;
      flows.add(wires_.from(group.ranks[from]), 1);
      flows.add(wires_.to(group.ranks[to]), 1);
      if (!send(wires_.graph.endpoints[group.ranks[from]].at, 1)) delivered = false;
    });
    collect(flows);
  }
  return delivered;
}

bool FlowCounter::count_flood(const RankGroup& group, SparseSums& flows) {
  std::map<SwitchId, double> by_switch;
  for (const EndpointIndex rank : group.ranks) ++by_switch[wires_.graph.endpoints[rank].at];
  const std::vector<std::pair<SwitchId, double>> senders(by_switch.begin(), by_switch.end());
  bool delivered = true;
  for (const EndpointIndex rank : group.ranks) {
    flows.add(wires_.from(rank), group.size() - 1);
    flows.add(wires_.to(rank), group.size() - 1);
    aim_at(rank);
    for (const auto& [from, count] : senders) {
      if (!send(from, count)) delivered = false;
    }
    collect(flows);
  }
  return delivered;
}

// The destination's switch counts as visited by the first walk, if it delivers.
void FlowCounter::aim_at(EndpointIndex destination) {
  const Endpoint& end = wires_.graph.endpoints[destination];
  ports_ = forwarding_.toward(end.base_lid);
  first_walk_ = ++walk_;
  if (ports_[raw(end.at)] == end.switch_port) visits_[end.at] = {walk_, no_link, 0};
}

// Walks until it meets a switch from which an earlier walk has arrived.
bool FlowCounter::send(SwitchId from, double count) {
  const std::size_t known = downstream_first_.size();
  SwitchId at = from;
  ++walk_;
  while (visits_[at].walk < first_walk_) {
    const LinkId out = wires_.graph.link_at(at, ports_[raw(at)]);
    visits_[at] = {walk_, out, 0};
    downstream_first_.push_back(at);
    if (out != no_link) at = wires_.graph.links[out].to;
  }
  const std::span<SwitchId> walked = std::span(downstream_first_).subspan(known);
  if (visits_[at].walk == walk_) {  // a dead end or a forwarding loop
    for (const SwitchId sw : walked) visits_[sw].walk = 0;
    downstream_first_.resize(known);
    return false;
  }
  std::ranges::reverse(walked);
  visits_[from].flows += count;
  return true;
}

void FlowCounter::collect(SparseSums& flows) {
  for (; !downstream_first_.empty(); downstream_first_.pop_back()) {
    const Visit& visit = visits_[downstream_first_.back()];
    flows.add(raw(visit.out), visit.flows);
    visits_[wires_.graph.links[visit.out].to].flows += visit.flows;
  }
}

std::vector<const RankGroup*> groups_with(const Demand& demand, Collective pattern) {
  std::vector<const RankGroup*> groups;
  for (const RankGroup& group : demand.groups) {
    if (group.pattern == pattern) groups.push_back(&group);
  }
  return groups;
}

}  // namespace osmlash::verify
