#include "verify/completion_steps.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace osmlash::verify {
namespace {

constexpr double same_instant = 1 + 1e-9;
// A change of rates is followed through so many further flows, and fewer in a large simulation.
constexpr std::size_t most_flows_followed = 64;
constexpr std::size_t flows_followed_over_messages = 1'000'000;
constexpr std::size_t flows_followed_over_ranks = 20'000;
constexpr std::uint32_t fewest_ring_steps = 4;
constexpr std::uint32_t fewest_pairwise_steps = 24;

// A sample is a few runs of steps, evenly spread. Steps that follow each other load the same links.
std::vector<std::uint32_t> shifts_of(const RankGroup& group, double sample) {
  constexpr std::uint32_t runs = 7;
  const bool is_pairwise = group.pattern == Collective::Pairwise;
  const std::uint32_t steps = group.size() - 1;
  const std::uint32_t count =
      std::min(steps, std::max(is_pairwise ? fewest_pairwise_steps : fewest_ring_steps,
                               static_cast<std::uint32_t>(std::ceil(sample * steps))));
  std::vector<std::uint32_t> shifts(count, 1);
  if (!is_pairwise) return shifts;
  const std::uint32_t run_length = (count + runs - 1) / runs;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t run = i / run_length;
    shifts[i] += i + static_cast<std::uint32_t>((run + 0.5) * (steps - count) / runs);
  }
  return shifts;
}

}  // namespace

StepSimulator::StepSimulator(const Wires& wires, const ForwardingTables& forwarding)
    : wires_(wires),
      forwarding_(forwarding),
      senders_(wires.size()),
      rooms_(wires.size()),
      delays_(wires.size()) {}

std::vector<GroupTime> StepSimulator::run(Groups groups, double sample) {
  teams_.clear();
  ranks_.clear();
  times_.assign(groups.size(), {});
  now_ = 0;
  std::size_t messages = 1;
  for (const RankGroup* group : groups) {
    const auto team = static_cast<std::uint32_t>(teams_.size());
    teams_.push_back({group, static_cast<std::uint32_t>(ranks_.size()), shifts_of(*group, sample)});
    ranks_.resize(ranks_.size() + group->size(),
                  {.team = team, .full_rate = wires_.link_rate(*group)});
    messages += group->size() * teams_.back().shifts.size();
  }
  flows_followed_ = std::min({most_flows_followed, flows_followed_over_messages / messages,
                              flows_followed_over_ranks / (ranks_.size() + 1)});
  for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) begin_step(rank);
  for (renew_rates(); !arrivals_.empty(); renew_rates()) {
    now_ = arrivals_.top().first;
    while (!arrivals_.empty() && arrivals_.top().first <= now_ * same_instant) {
      const auto [time, from] = arrivals_.top();
      arrivals_.pop();
      if (ranks_[from].rate > 0 && ranks_[from].end == time) deliver(from);
    }
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    times_[i].seconds *= (groups[i]->size() - 1) / static_cast<double>(teams_[i].shifts.size());
    for (const auto& [wire, delay] : times_[i].costs) delays_.add(wire, delay);
    times_[i].costs = delays_.take();
  }
  return std::move(times_);
}

// Of a message's two ranks, the one that comes later starts it.
void StepSimulator::begin_step(std::uint32_t rank) {
  const std::uint32_t step = ranks_[rank].step;
  const Team& team = teams_[ranks_[rank].team];
  if (step == team.shifts.size()) {
    times_[ranks_[rank].team].seconds = now_;
    return;
  }
  ranks_[rank].open_messages = 2;
  const std::uint32_t size = team.group->size();
  const auto further_on = [&](std::uint32_t by) {
    return team.first_rank + (rank - team.first_rank + by) % size;
  };
  const auto waits = [&](std::uint32_t other) {
    return ranks_[other].step == step && ranks_[other].open_messages > 0;
  };
  if (const auto to = further_on(team.shifts[step]); waits(to)) send(rank, to);
  if (const auto from = further_on(size - team.shifts[step]); waits(from)) send(from, rank);
}

void StepSimulator::send(std::uint32_t from, std::uint32_t to) {
  const SwitchGraph& graph = wires_.graph;
  Rank& sender = ranks_[from];
  const Team& team = teams_[sender.team];
  const EndpointIndex source = team.group->ranks[from - team.first_rank];
  const EndpointIndex target = team.group->ranks[to - team.first_rank];
  const Endpoint& destination = graph.endpoints[target];
  const auto ports = forwarding_.toward(destination.base_lid);
  sender.receiver = to;
  sender.start = now_;
  sender.path = {wires_.from(source), wires_.to(target)};
  for (SwitchId at = graph.endpoints[source].at; at != destination.at;) {
    const LinkId link = graph.link_at(at, ports[raw(at)]);
    sender.path.push_back(raw(link));
    at = graph.links[link].to;
  }
  for (const WireIndex wire : sender.path) {
    senders_[wire].push_back(from);
    mark_stale(wire);
  }
}

void StepSimulator::deliver(std::uint32_t from) {
  Rank& sender = ranks_[from];
  const double ideal = 1 / sender.full_rate;
  if (const double taken = now_ - sender.start; taken > ideal * (1 + 1e-4)) {
    times_[sender.team].costs.push_back({sender.narrowest, taken - ideal});
  }
  for (const WireIndex wire : sender.path) {
    std::erase(senders_[wire], from);
    rooms_[wire].taken = senders_[wire].empty() ? 0 : rooms_[wire].taken - sender.rate;
    mark_stale(wire);
  }
  sender.path.clear();
  sender.rate = 0;
  for (const std::uint32_t rank : {from, sender.receiver}) {
    if (--ranks_[rank].open_messages > 0) continue;
    ++ranks_[rank].step;
    begin_step(rank);
  }
}

void StepSimulator::mark_stale(WireIndex wire) {
  for (const std::uint32_t rank : senders_[wire]) {
    if (!ranks_[rank].is_stale) stale_.push_back(rank);
    ranks_[rank].is_stale = true;
  }
}

void StepSimulator::renew_rates() {
  for (const std::uint32_t rank : stale_) ranks_[rank].is_stale = !ranks_[rank].path.empty();
  std::erase_if(stale_, [&](std::uint32_t rank) { return !ranks_[rank].is_stale; });
  widen_stale();
  share_wires();
  // Progressive filling. A flow's rate is final once no other on its narrowest wire gets less.
  while (!stale_.empty()) {
    for (const std::uint32_t rank : stale_) limit_rate(ranks_[rank]);
    const auto is_final = [&](const Rank& sender) {
      return sender.fair_rate == sender.full_rate ||
             std::ranges::all_of(senders_[sender.narrowest], [&](std::uint32_t other) {
               return ranks_[other].fair_rate * same_instant >= sender.fair_rate;
             });
    };
    const auto done = std::partition(stale_.begin(), stale_.end(),
                                     [&](std::uint32_t rank) { return !is_final(ranks_[rank]); });
    std::for_each(done, stale_.end(), [&](std::uint32_t rank) { settle_rate(rank); });
    stale_.erase(done, stale_.end());
  }
}

void StepSimulator::widen_stale() {
  const std::size_t enough = stale_.size() + flows_followed_;
  for (std::size_t i = 0; i < stale_.size() && stale_.size() < enough; ++i) {
    for (const WireIndex wire : ranks_[stale_[i]].path) mark_stale(wire);
  }
}

// The others keep their rates, but leave the stale flows at least their equal parts.
void StepSimulator::share_wires() {
  for (const std::uint32_t rank : stale_) {
    for (const WireIndex wire : ranks_[rank].path) {
      Room& room = rooms_[wire];
      ++room.flows;
      room.taken -= ranks_[rank].rate;
      const double part = room.flows / static_cast<double>(senders_[wire].size());
      room.rate = std::max(wires_.rate(wire) - room.taken, wires_.rate(wire) * part);
    }
  }
}

void StepSimulator::limit_rate(Rank& sender) const {
  double& rate = sender.fair_rate = sender.full_rate;
  for (const WireIndex wire : sender.path) {
    const Room& room = rooms_[wire];
    if (room.rate >= rate * room.flows) continue;
    rate = room.rate / room.flows;
    sender.narrowest = wire;
  }
}

void StepSimulator::settle_rate(std::uint32_t rank) {
  Rank& sender = ranks_[rank];
  const double rate = std::exchange(sender.fair_rate, HUGE_VAL);
  const bool is_same = std::max(rate, sender.rate) < std::min(rate, sender.rate) * same_instant;
  sender.is_stale = false;
  for (const WireIndex wire : sender.path) {
    Room& room = rooms_[wire];
    room.rate -= rate;
    room.taken += is_same ? sender.rate : rate;
    --room.flows;
  }
  if (is_same) return;
  const double left = sender.rate == 0 ? 1 : (sender.end - now_) * sender.rate;
  sender.rate = rate;
  sender.end = now_ + left / rate;
  arrivals_.emplace(sender.end, rank);
}

}  // namespace osmlash::verify
