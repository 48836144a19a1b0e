#include "verify/completion_fluid.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace osmlash::verify {

FluidModel::FluidModel(const Wires& wires, const ForwardingTables& forwarding)
    : wires_(wires), counter_(wires, forwarding), flows_(wires.size()), asked_(wires.size()) {}

std::vector<GroupTime> FluidModel::run(Groups groups) {
  std::vector<GroupTime> times(groups.size());
  for (std::uint32_t step = 0; step < groups.front()->step_count(); ++step) {
    run_step(groups, step, times);
  }
  return times;
}

void FluidModel::run_step(Groups groups, std::uint32_t step, std::vector<GroupTime>& times) {
  constexpr double rounding = 1 + 1e-9;
  std::vector<Claim> claims;
  std::vector<double> slowest(groups.size());
  for (std::uint32_t i = 0; i < groups.size(); ++i) {
    const double rate = groups[i]->flow_rate() * wires_.link_rate(*groups[i]);
    const bool delivered = counter_.count(*groups[i], step, flows_);
    slowest[i] = delivered ? 1 / rate : std::numeric_limits<double>::infinity();
    for (const auto& [wire, flows] : flows_.take()) {
      claims.push_back({wire, i, flows, rate});
      asked_[wire] += flows * rate;
    }
  }
  std::vector<Claim> contested;
  for (const Claim& claim : claims) {
    if (asked_[claim.wire] > wires_.rate(claim.wire) * rounding) contested.push_back(claim);
  }
  for (const Claim& claim : claims) asked_[claim.wire] = 0;

  std::ranges::sort(contested, {},
                    [](const Claim& c) { return std::tie(c.wire, c.rate, c.group); });
  for (auto first = contested.begin(); first != contested.end();) {
    const auto last = std::find_if(first, contested.end(),
                                   [&](const Claim& claim) { return claim.wire != first->wire; });
    const double rate = fair_rate({first, last});
    for (; first != last; ++first) {
      if (first->rate <= rate) continue;
      times[first->group].costs.push_back({first->wire, 1 / rate});
      slowest[first->group] = std::max(slowest[first->group], 1 / rate);
    }
  }
  for (std::size_t i = 0; i < groups.size(); ++i) times[i].seconds += slowest[i];
}

// The claims are those of one wire, the most modest first.
double FluidModel::fair_rate(std::span<const Claim> claims) const {
  double room = wires_.rate(claims.front().wire);
  double flows = 0;
  for (const Claim& claim : claims) flows += claim.flows;
  for (const Claim& claim : claims.first(claims.size() - 1)) {
    if (claim.rate * flows >= room) break;
    room -= claim.rate * claim.flows;
    flows -= claim.flows;
  }
  return room / flows;
}

}  // namespace osmlash::verify
