#include "routing/jobs/traffic.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "routing/jobs/tuning.h"

namespace osmlash {
namespace {

constexpr std::uint32_t no_position = UINT32_MAX;

Slot slot_of(Collective pattern, std::uint32_t step) {
  switch (pattern) {
    case Collective::Ring:
      return Slot::Ring;
    case Collective::Tree:
      return Slot::Tree;
    case Collective::Tensor:
      return Slot::Tensor;
    case Collective::Pipeline:
      return step == 0 ? Slot::Forward : Slot::Backward;
    case Collective::Storage:
      return step == 0 ? Slot::Write : Slot::Read;
    default:
      return Slot::AllToAll;
  }
}

// Sums of such rates are exact, so loads do not drift as bundles are taken off and laid again.
float on_grid(float rate) {
  constexpr float grid = 1 << 16;
  return std::floor(rate * grid) / grid;
}

class Bundler {
 public:
  Bundler(JobTraffic& traffic, const SwitchGraph& graph, const Demand& demand,
          std::span<const std::uint8_t> movable, const ForwardingTables& forwarding)
      : traffic_(traffic),
        graph_(graph),
        demand_(demand),
        movable_(movable),
        forwarding_(forwarding),
        paces_(demand.job_count),
        roles_(graph.endpoints.size()),
        bundle_at_(graph.switches.size(), no_position),
        visit_of_(graph.switches.size()) {
    for (const RankGroup& group : demand.groups) {
      unit_mbps_ = std::max(unit_mbps_, group.mbps);
      if (group.pattern == Collective::Storage) ++storage_jobs_;
    }
    for (const Link& link : graph.links) {
      traffic.slowness.push_back(1 / speed_of(link.mbps));
    }
    for (const Endpoint& end : graph.endpoints) switch_of_.push_back(end.at);
    find_paces();
  }

  void run() {
    std::vector<const RankGroup*> groups;
    for (const RankGroup& group : demand_.groups) {
      if (group.pattern == Collective::Flood || is_too_large(group)) continue;
      groups.push_back(&group);
      for (std::uint32_t rank = 0; rank < group.size(); ++rank) {
        roles_[group.ranks[rank]].push_back({&group, rank});
      }
    }
    // A port that is in several all-to-alls has its steps followed in only the first.
    std::ranges::stable_sort(groups, {}, [&](const RankGroup* group) {
      return std::pair(group->pattern != Collective::Pairwise, movable_[group->job] == 0);
    });
    for (const RankGroup* group : groups) add_communicator(*group);
  }

 private:
  struct Role {
    const RankGroup* group;
    std::uint32_t rank;
  };

  float speed_of(std::uint32_t mbps) const {
    return mbps == 0 || unit_mbps_ == 0 ? 1
                                        : static_cast<float>(mbps) / static_cast<float>(unit_mbps_);
  }

  // The jobs share the storage ports, so each gets only its part of their rate.
  float rate_of(const RankGroup& group) const {
    const std::uint32_t turns = group.pattern == Collective::Pairwise  ? group.step_count()
                                : group.pattern == Collective::Storage ? storage_jobs_
                                                                       : 1;
    const float pace = paces_[group.job][raw(group.pattern)];
    return pace > 0 ? pace : static_cast<float>(group.flow_rate() / turns) * speed_of(group.mbps);
  }

  // Rings of slow adapters could share a fast link, but would then wait in each other's queues, so
  // they count as filling one. Where a switch has too few cables for that, the job's rings all run
  // at the pace of those that share, and to ask for more would only unsettle the other patterns.
  void find_paces() {
    std::vector<std::uint32_t> rates;
    for (const Link& link : graph_.links) rates.push_back(link.mbps);
    if (rates.empty()) return;
    const auto middle = rates.begin() + std::ssize(rates) / 2;
    std::ranges::nth_element(rates, middle);
    std::map<std::tuple<std::uint32_t, Collective, SwitchId>, std::uint32_t> leaving;
    std::vector<float> adapter_speeds(demand_.job_count);
    for (const RankGroup& group : demand_.groups) {
      if (!is_ring(raw(slot_of(group.pattern, 0)))) continue;
      adapter_speeds[group.job] = speed_of(group.mbps);
      paces_[group.job][raw(group.pattern)] = speed_of(std::max(group.mbps, *middle));
      SwitchId from = switch_of_[group.ranks.back()];
      for (const EndpointIndex rank : group.ranks) {
        if (switch_of_[rank] != from) ++leaving[{group.job, group.pattern, from}];
        from = switch_of_[rank];
      }
    }
    for (const auto& [key, flows] : leaving) {
      const auto [job, pattern, sw] = key;
      float& pace = paces_[job][raw(pattern)];
      if (flows > graph_.switches[sw].link_count) pace = std::min(pace, adapter_speeds[job]);
      pace = std::min(pace, best_pace(sw, flows));
    }
  }

  // Of so many flows that leave a switch, each whole on one cable.
  float best_pace(SwitchId sw, std::uint32_t flows) const {
    std::vector<float> paces;
    for (const LinkId link : graph_.links_from(sw)) {
      for (std::uint32_t sharing = 1; sharing <= flows; ++sharing)
        paces.push_back(1 / traffic_.slowness[link] / static_cast<float>(sharing));
    }
    if (paces.empty()) return 1;
    std::ranges::nth_element(paces, paces.begin() + flows - 1, std::greater{});
    return paces[flows - 1];
  }

  bool is_too_large(const RankGroup& group) const {
    const std::size_t size = group.size();
    if (group.pattern != Collective::Pairwise || size * size <= tuning::max_all_to_all_bundles)
      return false;
    std::set<SwitchId> switches;
    for (const EndpointIndex rank : group.ranks) switches.insert(switch_of_[rank]);
    return size * switches.size() > tuning::max_all_to_all_bundles;
  }

  void add_communicator(const RankGroup& group) {
    Communicator made{group.job, group.size()};
    const bool has_steps = group.pattern == Collective::Pairwise &&
                           group.size() * graph_.links.size() <= tuning::max_step_table_bytes;
    if (has_steps) {
      made.flow_rate = rate_of(group);
      made.words = (group.step_count() + 7) / 8;
    }
    for (const EndpointIndex rank : group.ranks) {
      if (roles_[rank].empty()) continue;
      ++traffic_.job_sizes[group.job];
      Receiver to = receiver(rank, has_steps ? &group : nullptr);
      roles_[rank].clear();

      if (to.bundle_count > 0) made.receivers.push_back(std::move(to));
    }
    if (made.receivers.empty()) return;
    std::vector<Communicator>& all = traffic_.communicators;
    const std::size_t position =
        has_steps
            ? in_time_.try_emplace({group.job, group.rail, group.size()}, all.size()).first->second
            : all.size();
    if (position == all.size()) {
      all.push_back(std::move(made));
    } else {
      std::ranges::move(made.receivers, std::back_inserter(all[position].receivers));
    }
  }

  Receiver receiver(EndpointIndex rank, const RankGroup* stepping) {
    const Endpoint& end = graph_.endpoints[rank];
    Receiver to{end.at, end.base_lid, static_cast<std::uint32_t>(traffic_.bundles.size())};
    drafted_ = 0;
    for (const Role& role : roles_[rank]) add_flows(role, end.at, role.group == stepping);
    ++visit_;
    for (Draft& draft : std::span(drafts_).first(drafted_)) {
      bundle_at_[draft.bundle.from] = no_position;
      if (add_route(to, draft.bundle.from)) finish(draft, to);
    }
    const auto bundles = std::span(traffic_.bundles).subspan(to.first_bundle);
    for (Bundle& bundle : bundles) {
      if (bundle.is_ring() || !bundle.is_movable) std::swap(bundles[to.rings++], bundle);
    }
    to.laid = to.bundle_count;
    return to;
  }

  struct Draft {
    Bundle bundle;
    std::vector<StepWord> words;
  };

  void add_flows(const Role& role, SwitchId root, bool with_steps) {
    const RankGroup& group = *role.group;
    const float rate = rate_of(group);
    group.for_each_flow_to(role.rank, [&](std::uint32_t sender, std::uint32_t step) {
      const SwitchId from = switch_of_[group.ranks[sender]];
      if (from == root) return;
      Draft& draft = draft_for(from, group.job);
      draft.bundle.rates[raw(slot_of(group.pattern, step))] += rate;
      if (!with_steps) return;
      if (draft.words.empty() || draft.words.back().position != step / 8)
        draft.words.push_back({0, step / 8});
      draft.words.back().mask |= std::uint64_t{0xff} << step % 8 * 8;
    });
  }

  // A port's roles are in the order of the jobs, so a job's bundle is the switch's latest.
  Draft& draft_for(SwitchId from, std::uint32_t job) {
    std::uint32_t& position = bundle_at_[from];
    if (position == no_position || drafts_[position].bundle.job != job) {
      position = drafted_++;
      if (position == drafts_.size()) drafts_.emplace_back();
      drafts_[position].bundle = {.from = from, .job = job, .is_movable = movable_[job] != 0};
      drafts_[position].words.clear();
    }
    return drafts_[position];
  }

  bool add_route(Receiver& to, SwitchId from) {
    const std::size_t before = to.tree.size();
    for (SwitchId sw = from; sw != to.root && visit_of_[sw] != visit_;) {
      const LinkId link = graph_.link_at(sw, forwarding_.at(sw, to.lid));
      if (link == no_link || to.tree.size() == graph_.switches.size()) {
        to.tree.resize(before);
        return false;
      }
      to.tree.push_back(link);
      sw = graph_.links[link].to;
    }
    for (const LinkId link : std::span(to.tree).subspan(before)) {
      visit_of_[graph_.links[link].from] = visit_;
    }
    return true;
  }

  void finish(Draft& draft, Receiver& to) {
    Bundle& bundle = draft.bundle;
    for (unsigned slot = 0; slot < slot_count; ++slot) {
      if (bundle.rates[slot] == 0) continue;
      bundle.weight += bundle.rates[slot] * (slot == 0 ? 1 : tuning::sparse_flow_weight);
      bundle.rates[slot] = on_grid(bundle.rates[slot]);
      if (slot != 0) bundle.sparse_slots |= static_cast<std::uint8_t>(1U << slot);
    }
    bundle.first_word = static_cast<std::uint32_t>(traffic_.step_words.size());
    bundle.word_count = static_cast<std::uint16_t>(draft.words.size());
    traffic_.step_words.insert(traffic_.step_words.end(), draft.words.begin(), draft.words.end());
    traffic_.bundles.push_back(bundle);
    ++to.bundle_count;
  }

  JobTraffic& traffic_;
  const SwitchGraph& graph_;
  const Demand& demand_;
  std::span<const std::uint8_t> movable_;
  const ForwardingTables& forwarding_;
  std::uint32_t unit_mbps_ = 0;
  std::uint32_t storage_jobs_ = 0;
  std::vector<std::array<float, all_collectives.size()>> paces_;  // by job and pattern; 0: no ring
  std::vector<SwitchId> switch_of_;                               // by endpoint
  std::vector<std::vector<Role>> roles_;  // by endpoint, until it has been made a receiver
  // The communicator of a job, a rail and a size of group.
  std::map<std::array<std::uint32_t, 3>, std::size_t> in_time_;
  std::vector<Draft> drafts_;
  std::uint32_t drafted_ = 0;
  IdVector<SwitchId, std::uint32_t> bundle_at_;
  IdVector<SwitchId, std::uint32_t> visit_of_;  // the last receiver whose tree has the switch
  std::uint32_t visit_ = 0;
};

IdVector<LinkId, std::uint8_t> links_of_others(const SwitchGraph& graph, const Demand& demand,
                                               std::span<const std::uint8_t> movable) {
  std::vector<bool> moves(graph.endpoints.size());
  for (const RankGroup& group : demand.groups) {
    if (movable[group.job] == 0) continue;
    for (const EndpointIndex rank : group.ranks) moves[rank] = true;
  }
  IdVector<SwitchId, std::uint32_t> moving(graph.switches.size());
  for (std::size_t i = 0; i < moves.size(); ++i) moving[graph.endpoints[i].at] += moves[i] ? 1 : 0;
  const auto is_shared = [&](SwitchId sw) {
    return moving[sw] > 0 && moving[sw] < graph.switches[sw].host_count;
  };
  IdVector<LinkId, std::uint8_t> found;
  for (const Link& link : graph.links)
    found.push_back(is_shared(link.from) || is_shared(link.to) ? 1 : 0);
  return found;
}

}  // namespace

JobTraffic::JobTraffic(const SwitchGraph& graph, const Demand& demand,
                       std::span<const std::uint8_t> movable, const ForwardingTables& forwarding)
    : job_sizes(demand.job_count), serves_others(links_of_others(graph, demand, movable)) {
  Bundler(*this, graph, demand, movable, forwarding).run();
}

}  // namespace osmlash
