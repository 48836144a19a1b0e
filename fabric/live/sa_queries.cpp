#include "fabric/live/sa_queries.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/limits.h"
#include "base/progress.h"
#include "fabric/dice.h"

namespace osmlash {
namespace {

struct SaSilent : std::exception {};

// None where the SA has no record.
using Sls = std::vector<std::optional<Sl>>;

// Asks for single records, which needs no RMPP and never keeps the SM busy for long.
class Sa {
 public:
  Sa(const MadPort& port, const ib_portid_t& address) : port_(port), address_(address) {}

  Sls path_sls(const std::vector<LidPair>& pairs) const {
    constexpr std::uint64_t dlid_and_slid = 1U << 4 | 1U << 5;
    std::vector<Payload> records(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      mad_set_field(records[i].data(), 0, IB_SA_PR_SLID_F, raw(pairs[i].source));
      mad_set_field(records[i].data(), 0, IB_SA_PR_DLID_F, raw(pairs[i].destination));
    }
    return sls_in(port_.ask_sa(address_, IB_SA_ATTR_PATHRECORD, dlid_and_slid, records),
                  IB_SA_PR_SL_F);
  }

  Sls group_sls(const std::vector<MulticastTree>& trees) const {
    constexpr std::uint64_t only_mlid = 1U << 3;
    std::vector<Payload> records(trees.size());
    for (std::size_t i = 0; i < trees.size(); ++i) {
      mad_set_field(records[i].data(), 0, IB_SA_MCM_MLID_F, raw(trees[i].mlid));
    }
    return sls_in(port_.ask_sa(address_, IB_SA_ATTR_MCRECORD, only_mlid, records), IB_SA_MCM_SL_F);
  }

 private:
  static Sls sls_in(const std::vector<Reply>& replies, MAD_FIELDS field) {
    Sls sls(replies.size());
    for (std::size_t i = 0; i < replies.size(); ++i) {
      if (replies[i].kind == ReplyKind::Silent) throw SaSilent();
      if (replies[i].kind == ReplyKind::Refused) continue;
      sls[i] = static_cast<Sl>(field_of(replies[i].data.data(), field));
    }
    return sls;
  }

  const MadPort& port_;
  ib_portid_t address_;
};

// LIDs that are taken to share all their SLs.
using Groups = std::vector<std::vector<Lid>>;

Groups one_per_lid(const SwitchGraph& graph) {
  Groups groups;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) groups.push_back({lid});
  }
  return groups;
}

Groups one_per_switch(const SwitchGraph& graph) {
  Groups groups(graph.switches.size());
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) groups[raw(end.at)].push_back(lid);
  }
  std::erase(groups, std::vector<Lid>{});
  return groups;
}

struct Answers {
  PathSls sls;
  std::size_t refused = 0;
};

enum class Sources : std::uint8_t { EachGroup, AnyOne };

// A switch's own LID is first in its group, so the last is a host's if it has any.
std::vector<LidPair> pairs_toward(std::size_t to, const Groups& groups, Sources sources) {
  const Lid destination = groups[to].back();
  if (sources == Sources::AnyOne) return {{groups[(to + 1) % groups.size()].back(), destination}};
  std::vector<LidPair> pairs;
  for (const std::vector<Lid>& from : groups) pairs.push_back({from.back(), destination});
  if (groups[to].size() > 1) pairs[to].source = groups[to].rbegin()[1];
  return pairs;
}

Answers ask_by_groups(const Sa& sa, const SwitchGraph& graph, const Groups& groups,
                      Sources sources) {
  Answers answers;
  if (groups.empty()) return answers;
  PathSls& table = answers.sls;
  table.group_of.resize(graph.lid_limit);
  table.group_count = groups.size();
  table.by_groups.clear();
  Progress progress("Asking the SA for the paths to each destination", groups.size());
  for (std::size_t to = 0; to < groups.size(); ++to, progress.advance()) {
    for (const Lid lid : groups[to]) table.group_of[lid] = static_cast<std::uint16_t>(to);
    const Sls sls = sa.path_sls(pairs_toward(to, groups, sources));
    answers.refused += static_cast<std::size_t>(std::count(sls.begin(), sls.end(), std::nullopt));
    for (std::size_t from = 0; from < groups.size(); ++from) {
      table.by_groups.push_back(sls[from % sls.size()].value_or(Sl{0}));
    }
  }
  return answers;
}

// The SLs of random pairs, to try a short cut against.
class Sample {
 public:
  Sample(const Sa& sa, const Groups& lids) {
    const Progress progress("Asking the SA for random paths");
    Dice dice(1);
    while (pairs_.size() < limits::live_sample_pairs) {
      const Lid source = lids[dice.below(lids.size())].front();
      const Lid destination = lids[dice.below(lids.size())].front();
      if (source != destination) pairs_.push_back({source, destination});
    }
    sls_ = sa.path_sls(pairs_);
  }

  bool agrees_with(const PathSls& table) const {
    return std::ranges::equal(pairs_, sls_, [&](LidPair pair, std::optional<Sl> sl) {
      return !sl || *sl == table.at(pair.source, pair.destination);
    });
  }

 private:
  std::vector<LidPair> pairs_;
  Sls sls_;
};

// Most engines choose the SL by the two switches, and nue by the destination. dfsssp does neither.
std::optional<Answers> try_short_cuts(const Sa& sa, const Groups& lids, RoutingDumps& subnet) {
  const Sample sample(sa, lids);
  Answers answers =
      ask_by_groups(sa, subnet.graph, one_per_switch(subnet.graph), Sources::EachGroup);
  const bool by_switches = sample.agrees_with(answers.sls);
  if (!by_switches) answers = ask_by_groups(sa, subnet.graph, lids, Sources::AnyOne);
  if (!sample.agrees_with(answers.sls)) return std::nullopt;
  subnet.not_checked.push_back(
      fmt::format("Path SLs were asked once for each {}, and confirmed on {} random pairs of LIDs. "
                  "--all-paths asks about every pair.",
                  by_switches ? "pair of switches" : "destination", limits::live_sample_pairs));
  return answers;
}

std::optional<Answers> ask_for_paths(const Sa& sa, bool all_paths, RoutingDumps& subnet) {
  const Groups lids = one_per_lid(subnet.graph);
  const std::size_t pairs = lids.size() * lids.size();
  if (!all_paths && pairs > limits::live_exact_pairs) {
    if (auto answers = try_short_cuts(sa, lids, subnet)) return answers;
    if (pairs > limits::live_fallback_pairs) {
      subnet.not_checked.push_back(
          fmt::format("Path SLs differ from pair to pair, so reading them takes {} queries; "
                      "--all-paths sends them. Every path was taken to be on SL 0.",
                      pairs));
      return std::nullopt;
    }
  }
  return ask_by_groups(sa, subnet.graph, lids, Sources::EachGroup);
}

void ask_for_groups(const Sa& sa, RoutingDumps& subnet) {
  const Sls sls = sa.group_sls(subnet.tables.multicast);
  for (std::size_t i = 0; i < sls.size(); ++i) {
    subnet.tables.multicast[i].sls = static_cast<SlSet>(1U << raw(sls[i].value_or(Sl{0})));
  }
  const auto refused = std::count(sls.begin(), sls.end(), std::nullopt);
  if (refused == 0) return;
  subnet.not_checked.push_back(
      fmt::format("The SA named no single group for {} of the multicast LIDs, as happens outside "
                  "this port's partitions. They were taken to be on SL 0.",
                  refused));
}

}  // namespace

void ask_for_sls(const MadPort& port, const ib_portid_t& sa, bool all_paths, RoutingDumps& subnet) {
  const Sa administrator(port, sa);
  try {
    ask_for_groups(administrator, subnet);
    auto answers = ask_for_paths(administrator, all_paths, subnet);
    if (!answers) return;
    subnet.tables.path_sls = std::move(answers->sls);
    subnet.has_path_sls = true;
    if (answers->refused == 0) return;
    subnet.not_checked.push_back(
        fmt::format("The SA gave no PathRecord for {} of the pairs, as happens without a route or "
                    "across partitions. They were taken to be on SL 0.",
                    answers->refused));
  } catch (const SaSilent&) {
    subnet.not_checked.push_back(fmt::format(
        "The SA at LID {} does not answer. Every path was taken to be on SL 0.", sa.lid));
  }
}

}  // namespace osmlash
