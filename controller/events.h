// What the controller is told, and what it asks for in return.
#pragma once

#include "controller/devices.h"
#include "controller/running_jobs.h"
#include "controller/state_document.h"

namespace osmlash {

enum class SweepCause : std::uint8_t {
  FirstSweep,
  Takeover,  // another master, or another routing engine, may have written the tables
  Fault,     // any other discovery, since it may have found one
  Job,       // no discovery: the controller asked for this routing
  Command    // no discovery: an operator asked the subnet manager for a full routing
};

// Requests for a sweep are numbered from 1.
using Ticket = std::uint64_t;
using IsActive = std::function<bool(Place)>;

// It is time to route.
struct Sweep {
  SweepCause cause{};
  Subnet subnet;
  PlanRequest request{};  // without avoided cables and jobs
  std::chrono::seconds flap_hold = limits::default_flap_hold;
  WatchedFile::Content drain_file{};
  WatchedFile::Content jobs_file{};
  Ticket ticket = 0;  // the last one that was issued before those files were read
  bool rebalance = false;
  std::shared_ptr<const StateDocument> stored{};  // for a new master: the newest of this subnet
  WallTime now{};
};

// The last work is done. The first of a sweep says only that packets may now be sent.
struct Acknowledgement {
  std::vector<Packet> packets{};  // with their fates
  IsActive is_active{};           // after an activation
  WallTime now{};
};

struct SweepEnded {
  bool is_ours = true;  // or another engine routed
  IsActive is_active{};
};

// The status files show the sweep, so commands may now hear of it.
struct OutcomeReported {
  bool had_errors = false;
};

struct RoutingFailed {
  Ticket ticket = 0;
};

// Between sweeps.
struct Tick {
  WallTime now{};
  std::optional<WatchedFile::Content> jobs_file{};  // if it has changed
  bool drain_file_changed = false;
  bool names_changed = false;
  std::shared_ptr<const CounterReport> counters{};  // the same one, for as long as it holds
};

// An operator's wish for a sweep.
struct Order {
  bool rebalance = false;
  bool force = false;
  Asker asker{};
};

// What PathRecords and multicast joins are answered from. All is on the plan's graph.
struct InEffect {
  std::shared_ptr<const Plan> plan;
  std::optional<PathSls> sls;  // none: another master's are still in use
  std::vector<MulticastTree> trees;
};

struct Actions {
  // Each is answered by an Acknowledgement.
  enum class Work : std::uint8_t { None, Send, ActivatePorts, RebuildMulticast };
  enum class Wish : std::uint8_t { None, Reroute, HeavySweepWhenDue, HeavySweep };

  std::vector<Notice> log;
  std::shared_ptr<const InEffect> publish;
  Work work = Work::None;
  std::vector<Packet> packets;
  bool sweep_is_in_error = false;
  Wish wish = Wish::None;
  std::optional<StateDocument> store;
  std::optional<JobSearch> search;  // to be run on another thread, and handed back
  bool stop_search = false;
};

}  // namespace osmlash
