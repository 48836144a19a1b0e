// All that the commands find out about one set of tables.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/islands.h"
#include "analysis/measured_jobs.h"
#include "engine/plan.h"
#include "fabric/cabling_check.h"
#include "fabric/io/dumps.h"
#include "fabric/io/node_names.h"
#include "fabric/slow_cables.h"
#include "verify/bandwidth.h"
#include "verify/metrics.h"

namespace osmlash {

struct TrafficCheck {
  std::string_view key;            // in JSON
  std::string_view title;          // says whose traffic it is
  std::string_view risk;           // says, for the verdict, what a loop means
  std::optional<Verdict> verdict;  // none if the tables for it are unknown
  bool required = true;            // else a finding here leaves the routing sound

  bool has_loop() const { return verdict && !verdict->loop.empty(); }
};

// The traffic that the figures are of.
struct Workload {
  const JobsFile* jobs = nullptr;
  std::span<const PortRef> idle_hosts{};  // they count in no figure
};

// It refers to the plan or the dumps that it was made from.
struct Assessment {
  // Clients on SL 0 must be safe unless `clients` is PathSl.
  Assessment(const RoutingDumps& dumps, Clients clients, unsigned threads,
             const Workload& workload = {});
  // Clients on SL 0 must be safe if the plan promises that.
  Assessment(const Plan& made, unsigned threads, const Workload& workload = {});

  const Fabric& fabric;
  const SwitchGraph& graph;
  const Tables& tables;
  const Plan* plan = nullptr;  // if the tables are ours
  Labels labels;

  std::vector<TrafficCheck> checks;
  Metrics metrics;
  Collectives collectives;  // of one job on all hosts, ranked by name
  std::optional<MeasuredJobs> jobs;
  JobCompletion completion;  // of the jobs, or without any of that one job
  std::vector<SlowCable> slow_cables;
  std::vector<CablingFinding> miscabling;  // they leave the routing sound
  std::vector<Island> islands;
  std::uint64_t cut_off_pairs = 0;    // ordered pairs of hosts that no cables join
  std::vector<PortRef> unaddressed;   // cabled end ports with no LID of their own
  std::size_t host_count = 0;         // with those that are cabled back to back
  std::vector<std::string> warnings;  // about the cabling; they are no findings
  // The one fault is that switches without hosts lack routes to each other, as under ftree.
  bool only_spines_unrouted = false;
  bool path_sls_known = true;
  bool has_unjudged_routes = false;  // adaptive ones, or further forwarding tables
  std::vector<std::string> not_checked;

  bool sound() const;
  bool has_jobs() const { return jobs && !jobs->each.empty(); }
  bool speeds_known() const;  // of every link and every host's cable
  const TrafficCheck* first_with_loop() const;
  std::size_t vls_used() const;
  std::size_t sls_used() const;

 private:
  Assessment(const Fabric& cabling, const SwitchGraph& switches, const Tables& routing,
             unsigned threads, const Workload& workload);
  void measure_traffic(const Workload& workload, unsigned threads);
  bool loses_only_spine_routes() const;
  void run_checks(bool sl0_required, bool has_multicast, unsigned threads);
};

}  // namespace osmlash
