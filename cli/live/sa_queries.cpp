#include "cli/live/sa_queries.h"

#include <fmt/core.h>

#include <optional>
#include <stdexcept>

#include "cli/command_limits.h"
#include "cli/progress.h"
#include "fabric/dice.h"

namespace osmlash {
namespace {

struct SaSilent : std::exception {};

// Asks for one record at a time, which needs no RMPP and keeps the load on the SM low.
class Sa {
 public:
  Sa(const MadPort& port, const ib_portid_t& address) : port_(port), address_(address) {}

  std::optional<Sl> path_sl(Lid source, Lid destination) {
    constexpr std::uint64_t dlid_and_slid = 1U << 4 | 1U << 5;
    Reply record;
    mad_set_field(record.data.data(), 0, IB_SA_PR_SLID_F, raw(source));
    mad_set_field(record.data.data(), 0, IB_SA_PR_DLID_F, raw(destination));
    return sl_in(port_.ask_sa(address_, IB_SA_ATTR_PATHRECORD, dlid_and_slid, record),
                 IB_SA_PR_SL_F);
  }

  std::optional<Sl> group_sl(Lid mlid) {
    constexpr std::uint64_t only_mlid = 1U << 3;
    Reply record;
    mad_set_field(record.data.data(), 0, IB_SA_MCM_MLID_F, raw(mlid));
    return sl_in(port_.ask_sa(address_, IB_SA_ATTR_MCRECORD, only_mlid, record), IB_SA_MCM_SL_F);
  }

 private:
  static std::optional<Sl> sl_in(const Reply& reply, MAD_FIELDS field) {
    if (reply.outcome == Outcome::Silent) throw SaSilent();
    if (reply.outcome == Outcome::Refused) return std::nullopt;
    return static_cast<Sl>(field_of(reply.data.data(), field));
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

// A switch's own LID is first in its group, so the last one is a host's if it has any.
Answers ask_by_groups(Sa& sa, const SwitchGraph& graph, const Groups& groups) {
  Answers answers;
  if (groups.empty()) return answers;
  PathSls& sls = answers.sls;
  sls.group_of.resize(graph.lid_limit);
  sls.group_count = groups.size();
  sls.by_groups.clear();
  Progress progress("Asking the SA for paths", groups.size() * groups.size());
  for (std::size_t to = 0; to < groups.size(); ++to) {
    for (const Lid lid : groups[to]) sls.group_of[lid] = static_cast<std::uint16_t>(to);
    for (const std::vector<Lid>& from : groups) {
      const Lid destination = groups[to].back();
      const bool itself = from.back() == destination;
      const Lid source = itself && from.size() > 1 ? from[from.size() - 2] : from.back();
      const auto sl = source == destination ? Sl{0} : sa.path_sl(source, destination);
      sls.by_groups.push_back(sl.value_or(Sl{0}));
      if (!sl) ++answers.refused;
      progress.advance();
    }
  }
  return answers;
}

bool holds_on_a_sample(Sa& sa, const Groups& lids, const PathSls& sls) {
  Dice dice(1);
  Progress progress("Confirming path SLs", limits::live_sample_pairs);
  for (std::size_t i = 0; i < limits::live_sample_pairs; ++i, progress.advance()) {
    const Lid source = lids[dice.below(lids.size())].front();
    const Lid destination = lids[dice.below(lids.size())].front();
    if (source == destination) continue;
    const auto sl = sa.path_sl(source, destination);
    if (sl && *sl != sls.at(source, destination)) return false;
  }
  return true;
}

std::optional<Answers> ask_for_paths(Sa& sa, bool all_paths, RoutingDumps& subnet) {
  const Groups lids = one_per_lid(subnet.graph);
  const std::size_t pairs = lids.size() * lids.size();
  if (!all_paths && pairs > limits::live_exact_pairs) {
    Answers answers = ask_by_groups(sa, subnet.graph, one_per_switch(subnet.graph));
    if (holds_on_a_sample(sa, lids, answers.sls)) {
      subnet.not_checked.push_back(fmt::format(
          "Path SLs were asked once for each pair of switches, and confirmed on {} random pairs of "
          "LIDs. --all-paths asks about all {}.",
          limits::live_sample_pairs, pairs));
      return answers;
    }
    if (pairs > limits::live_fallback_pairs) {
      subnet.not_checked.push_back(
          fmt::format("Path SLs differ between hosts on one switch, so reading them takes {} "
                      "queries; --all-paths sends them. Every path was taken to be on SL 0.",
                      pairs));
      return std::nullopt;
    }
  }
  return ask_by_groups(sa, subnet.graph, lids);
}

void ask_for_groups(Sa& sa, RoutingDumps& subnet) {
  std::size_t refused = 0;
  for (MulticastTree& tree : subnet.tables.multicast) {
    const auto sl = sa.group_sl(tree.mlid);
    if (!sl) ++refused;
    tree.sls = static_cast<SlSet>(1U << raw(sl.value_or(Sl{0})));
  }
  if (refused == 0) return;
  subnet.not_checked.push_back(
      fmt::format("The SA named no single group for {} of the multicast LIDs, as happens outside "
                  "this port's partitions. They were taken to be on SL 0.",
                  refused));
}

}  // namespace

void ask_for_sls(const MadPort& port, const ib_portid_t& sa, bool all_paths, RoutingDumps& subnet) {
  Sa administrator(port, sa);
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
