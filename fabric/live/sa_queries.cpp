#include "fabric/live/sa_queries.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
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

// The SA answers by the partitions of a pair, so those must agree too.
Groups one_per_switch(const SwitchGraph& graph, const Memberships& members) {
  std::map<std::pair<SwitchId, std::size_t>, std::vector<Lid>> alike;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) alike[{end.at, members.kind_of(lid)}].push_back(lid);
  }
  Groups groups;
  for (auto& [key, lids] : alike) groups.push_back(std::move(lids));
  return groups;
}

// All that is known without the SA.
PathSls unknown_paths(const SwitchGraph& graph, const Memberships& members) {
  PathSls table;
  table.group_of.resize(graph.lid_limit);
  std::map<std::size_t, std::size_t> group_of_kind;
  std::vector<Lid> examples;
  for (const Lid lid : table.group_of.ids()) {
    const auto [found, is_new] = group_of_kind.emplace(members.kind_of(lid), examples.size());
    if (is_new) examples.push_back(lid);
    table.group_of[lid] = static_cast<std::uint16_t>(found->second);
  }
  table.group_count = examples.size();
  table.by_groups.clear();
  for (const Lid to : examples) {
    for (const Lid from : examples) {
      table.by_groups.push_back(members.may_talk(from, to) ? unknown_sl : no_path);
    }
  }
  return table;
}

struct Answers {
  PathSls sls;
  std::size_t refused = 0;  // pairs of LIDs
};

enum class Sources : std::uint8_t { EachGroup, AnyOne };

// A pair from each group. A switch's own LID is first, so the last is a host's if there is any.
std::vector<LidPair> pairs_toward(std::size_t to, const Groups& groups) {
  std::vector<LidPair> pairs;
  for (const std::vector<Lid>& from : groups) pairs.push_back({from.back(), groups[to].back()});
  if (groups[to].size() > 1) pairs[to].source = groups[to].rbegin()[1];
  return pairs;
}

std::vector<Sl> ask_toward(const Sa& sa, const Memberships& members,
                           const std::vector<LidPair>& pairs, Sources sources) {
  const auto talks = [&](LidPair pair) { return members.may_talk(pair.source, pair.destination); };
  std::vector<LidPair> asked;
  std::ranges::copy_if(pairs, std::back_inserter(asked), talks);
  if (sources == Sources::AnyOne && asked.size() > 1) {
    asked = {asked[asked[0].source == asked[0].destination ? 1 : 0]};
  }
  const Sls answers = sa.path_sls(asked);
  std::vector<Sl> sls;
  sls.reserve(pairs.size());
  std::size_t next = 0;
  for (const LidPair pair : pairs) {
    sls.push_back(talks(pair) ? answers[next++ % answers.size()].value_or(unknown_sl) : no_path);
  }
  return sls;
}

Answers ask_by_groups(const Sa& sa, const Memberships& members, const SwitchGraph& graph,
                      const Groups& groups, Sources sources) {
  Answers answers;
  if (groups.empty()) return answers;
  PathSls& table = answers.sls;
  table.group_of.resize(graph.lid_limit);
  table.group_count = groups.size();
  table.by_groups.clear();
  Progress progress("Asking the SA for the paths to each destination", groups.size());
  for (std::size_t to = 0; to < groups.size(); ++to, progress.advance()) {
    for (const Lid lid : groups[to]) table.group_of[lid] = static_cast<std::uint16_t>(to);
    const std::vector<Sl> sls = ask_toward(sa, members, pairs_toward(to, groups), sources);
    table.by_groups.insert(table.by_groups.end(), sls.begin(), sls.end());
    for (std::size_t from = 0; from < groups.size(); ++from) {
      if (sls[from] != unknown_sl) continue;
      answers.refused += groups[to].size() * (groups[from].size() - (from == to ? 1 : 0));
    }
  }
  return answers;
}

// The SLs of random pairs, to try a short cut against.
class Sample {
 public:
  Sample(const Sa& sa, const Memberships& members, const Groups& lids) {
    const Progress progress("Asking the SA for random paths");
    Dice dice(1);
    while (pairs_.size() < limits::live_sample_pairs) {
      const Lid source = lids[dice.below(lids.size())].front();
      const Lid destination = lids[dice.below(lids.size())].front();
      if (source != destination) pairs_.push_back({source, destination});
    }
    sls_ = ask_toward(sa, members, pairs_, Sources::EachGroup);
  }

  bool agrees_with(const PathSls& table) const {
    return std::ranges::equal(pairs_, sls_, [&](LidPair pair, Sl sl) {
      return sl == unknown_sl || sl == table.at(pair.source, pair.destination);
    });
  }
  std::ptrdiff_t answered() const {
    return std::ranges::count_if(sls_, [](Sl sl) { return raw(sl) < sl_count; });
  }

 private:
  std::vector<LidPair> pairs_;
  std::vector<Sl> sls_;
};

// Most engines choose the SL by the two switches, and nue by the destination. dfsssp does neither.
std::optional<Answers> try_short_cuts(const Sa& sa, const Memberships& members, const Groups& lids,
                                      RoutingDumps& subnet) {
  const SwitchGraph& graph = subnet.graph;
  const Sample sample(sa, members, lids);
  Answers answers =
      ask_by_groups(sa, members, graph, one_per_switch(graph, members), Sources::EachGroup);
  const bool by_switches = sample.agrees_with(answers.sls);
  if (!by_switches) answers = ask_by_groups(sa, members, graph, lids, Sources::AnyOne);
  if (!sample.agrees_with(answers.sls)) return std::nullopt;
  subnet.not_checked.push_back(
      fmt::format("Path SLs were asked once for each {}, and confirmed on {} random pairs of LIDs. "
                  "--all-paths asks about every pair.",
                  by_switches ? "pair of switches" : "destination", sample.answered()));
  return answers;
}

std::optional<Answers> ask_for_paths(const Sa& sa, const Memberships& members, bool all_paths,
                                     RoutingDumps& subnet) {
  const Groups lids = one_per_lid(subnet.graph);
  const std::size_t pairs = lids.size() * lids.size();
  if (!all_paths && pairs > limits::live_exact_pairs) {
    if (auto answers = try_short_cuts(sa, members, lids, subnet)) return answers;
    if (pairs > limits::live_fallback_pairs) {
      subnet.not_checked.push_back(
          fmt::format("Path SLs differ from pair to pair, so reading them takes {} queries; "
                      "--all-paths sends them. Traffic on the path's SL is left out.",
                      pairs));
      return std::nullopt;
    }
  }
  return ask_by_groups(sa, members, subnet.graph, lids, Sources::EachGroup);
}

void ask_for_groups(const Sa& sa, RoutingDumps& subnet) {
  const Sls sls = sa.group_sls(subnet.tables.multicast);
  for (std::size_t i = 0; i < sls.size(); ++i) {
    if (const auto sl = sls[i]) subnet.tables.multicast[i].sls = static_cast<SlSet>(1U << raw(*sl));
  }
  const auto refused = std::count(sls.begin(), sls.end(), std::nullopt);
  if (refused == 0) return;
  subnet.not_checked.push_back(
      fmt::format("The SA named no single group for {} of the multicast LIDs, as happens outside "
                  "this port's partitions. Their SLs are unknown, so their traffic is left out.",
                  refused));
}

}  // namespace

void ask_for_sls(const MadPort& port, const ib_portid_t& sa, const Memberships& members,
                 bool all_paths, RoutingDumps& subnet) {
  const Sa administrator(port, sa);
  subnet.tables.path_sls = unknown_paths(subnet.graph, members);
  for (MulticastTree& tree : subnet.tables.multicast) tree.sls = 0;
  try {
    ask_for_groups(administrator, subnet);
    auto answers = ask_for_paths(administrator, members, all_paths, subnet);
    if (!answers) return;
    subnet.tables.path_sls = std::move(answers->sls);
    subnet.has_path_sls = true;
    if (answers->refused == 0) return;
    subnet.not_checked.push_back(fmt::format(
        "The SA gave no PathRecord for {} pairs of LIDs, so their SLs are unknown and only their "
        "traffic on SL 0 is checked. It answers only for pairs that have a route, and that this "
        "port can talk to; the subnet manager's host usually sees all.",
        answers->refused));
  } catch (const SaSilent&) {
    subnet.not_checked.push_back(fmt::format(
        "The SA at LID {} does not answer, so SLs are unknown and only the hosts' traffic on SL 0 "
        "is checked.",
        sa.lid));
  }
}

}  // namespace osmlash
