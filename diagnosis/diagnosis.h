// Why a job is slow. The completion model says how fast the tables let each job run, and each
// cause's cost is what the job would gain without it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "verify/completion.h"

namespace osmlash {

// What only the running subnet manager knows. Ports are those of the fabric as it is now.
struct Observations {
  struct ErringCable {
    PortRef end;  // either
    double errors_per_second = 0;
  };
  // A cable between switches that carries no routes. Those of hosts need no entry.
  struct IdleCable {
    enum class Why : std::uint8_t { Drained, Held, FoundIdle, Down };
    Why why{};
    PortRef end;                    // either; each cable once
    std::optional<PortRef> far{};   // of one that is down, if that switch is still there
    std::string far_name{};         // and if it is not
    std::optional<NodeId> whole{};  // the switch, if it is out of use as a whole
  };
  struct WaitingPort {
    PortRef port;
    double ticks_per_second = 0;  // the rise of PortXmitWait
  };

  std::vector<ErringCable> erring{};  // only those that count as bad
  std::vector<IdleCable> idle{};
  std::vector<WaitingPort> waiting{};
};

// Of two that cost the same, the earlier is named first.
enum class CauseKind : std::uint8_t {
  NoRoute,
  DeadRail,
  ErringCable,
  SlowCable,
  Drain,
  HeldCable,
  DownCable,
  SharedLinks,
  Placement,
  Congestion
};
// Such as "dead_rail", for JSON.
std::string_view name_of(CauseKind kind);

// The texts hold names from the fabric and the jobs file as they are: whoever shows them escapes.
struct Cause {
  CauseKind kind{};
  double cost = 0;     // the share of its speed that the job loses, in the pattern that loses most
  std::string what;    // a clause, with no capital and no full stop
  std::string remedy;  // whole sentences
  std::vector<PortRef> cables{};    // an end of each that is to blame
  std::vector<std::size_t> jobs{};  // those that it shares links with, as positions
};

struct JobDiagnosis {
  std::string verdict;        // one sentence
  JobCompletion figures;      // the ceilings are those of the cables in use
  double speed = 1;           // to rank by: its slowest pattern, less what the model does not see
  std::vector<Cause> causes;  // the costliest first; none if nothing in the fabric is to blame
};

// A cause that costs less is not named.
inline constexpr double least_named_cost = 0.05;
// An assumption: one error in a hundred costs a transport timeout of about 4 s, as NCCL sets it.
inline constexpr double stall_seconds_per_error = 0.04;
// An assumption too: devices choose their tick, and this is the shortest that SDR allows.
inline constexpr double xmit_wait_tick_seconds = 4e-9;

// One for each job. Pairwise all-to-all is measured but finds no cause, since jobs that merely
// share a leaf fall out of step in it.
std::vector<JobDiagnosis> diagnose(const Fabric& fabric, const SwitchGraph& graph,
                                   const ForwardingTables& forwarding, std::span<const Job> jobs,
                                   const Observations& seen, unsigned threads = 1);

// "job 4711", or without an id "the job on node7".
std::string title_of(const Job& job);

}  // namespace osmlash
