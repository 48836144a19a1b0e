// Decides everything that the plugin does to a subnet. It knows nothing of OpenSM and does no I/O:
// it takes an event and returns what to do. A copy is cheap, and serves to try a change out.
//
// A sweep is one Sweep, then Acknowledgements for as long as there is work, then SweepEnded and
// OutcomeReported.
#pragma once

#include "controller/events.h"
#include "controller/lacking_devices.h"
#include "controller/planner.h"
#include "controller/rollout.h"

namespace osmlash {

inline constexpr const char* routing_failed =
    "routing failed, so nothing is sent: the last good routing stays in force, without the changes "
    "since";

struct Counters {
  std::uint64_t entries_moved = 0;
  std::uint64_t lids_withdrawn = 0;
  double withdrawn_seconds = 0;
};

struct RoutingStatus {
  std::shared_ptr<const Plan> plan;  // null unless our routing is in force
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
  LackingByGuid lacking;
  FabricCondition condition;
  std::string jobs_file_problem;  // why the jobs are those of an earlier reading
  std::string refusal;            // why a planned change is not made
  Counters counters;
  std::uint64_t generation = 0;
};

// What is in force, for work on other threads. It is cheap to make and to compare.
struct Situation {
  std::shared_ptr<const Plan> plan;     // if it is null, so is the rest
  std::shared_ptr<const Fabric> known;  // with what is missing now
  std::shared_ptr<const Placement> jobs;
  ErringCables erring;
  Metering metering{};
  bool operator==(const Situation&) const = default;
};

class Controller {
 public:
  explicit Controller(Solve solver = solve) : solver_(solver) {}

  // These two throw if no plan can be made. RoutingFailed must follow.
  Actions handle(Sweep sweep);
  Actions handle(const Acknowledgement& done);
  Actions handle(const RoutingFailed& failure);
  Actions handle(const SweepEnded& end);
  Actions handle(const OutcomeReported& report);
  Actions handle(const Tick& tick);
  Actions handle(JobSearch finished);
  Actions handle(Order order);
  // The document that was to be stored is not on disk.
  void note_store_failed() { is_stored_ = false; }

  RoutingStatus status() const;
  Situation situation() const;
  Ticket last_ticket() const { return issued_; }
  // The last ticket that a finished sweep took up, and why its tables are not all in place.
  std::pair<Ticket, std::vector<std::string>> outcome() const { return {served_, problems_}; }

  // For commands. Each throws std::runtime_error unless our routing is in force.
  void require_plan() const;
  const Subnet& subnet() const;
  Maintenance& maintenance();
  const RunningJobs& jobs() const { return jobs_; }
  // For the history: whom to credit if a drain at that place begins or ends in the next minute.
  void expect_change(Place place, Asker asker);
  // Takes effect with the next sweep.
  Actions release(std::span<const std::optional<PortRef>> places, const Asker& asker);
  // The plan that the next sweep would make, from the tables in force. Call it on a copy.
  std::shared_ptr<const Plan> rehearse(bool rebalance);

 private:
  using Verdict = LackingDevices::Verdict;

  void become_master(const Sweep& sweep);
  void take_orders(const Sweep& sweep);
  std::vector<Packet> next_reads();
  std::vector<PortRef> unusable_cables() const;
  void take_over(const ForwardingTables& forwarding);
  void replan_or_retreat();
  void make_plan();
  void log_plan(const Plan* before);
  void note_failures(std::span<const Packet> packets);
  void note_active_ports(const IsActive& is_active);
  void note_activation(const IsActive& is_active);
  bool start_work();
  void finish_step();
  void finish_update(WallTime now);
  void publish(std::optional<PathSls> sls, std::vector<MulticastTree> trees);
  void store_if_changed();
  void follow_jobs();
  void wish(Actions::Wish wish) { actions_.wish = std::max(actions_.wish, wish); }
  void log(std::vector<Notice> notices);

  Solve solver_;
  std::shared_ptr<const Subnet> subnet_;
  Maintenance maintenance_;
  DeviceRecord record_;
  Planner planner_;
  RunningJobs jobs_;
  LackingDevices lacking_;
  std::set<Place> stuck_;              // ends of cables that would not become active
  std::set<Guid> single_writes_only_;  // switches that did not take a write to all ports
  std::shared_ptr<const InEffect> in_effect_;
  Counters counters_;
  bool has_failed_ = false;

  std::shared_ptr<const StateDocument> document_;  // as last loaded or stored
  bool is_stored_ = false;

  WallTime now_{};
  std::map<Place, std::pair<Asker, WallTime>> expected_;
  std::map<Ticket, Order> orders_;
  Ticket issued_ = 0;
  Ticket served_ = 0;
  std::vector<std::string> problems_;

  // Of the sweep under way, or the last.
  struct Update {
    enum class Stage : std::uint8_t { Probing, Reading, Planning, Sending, Retreating, Over };

    Stage stage = Stage::Over;
    Intent intent{};
    Ticket ticket = 0;
    Asker asker{};
    unsigned plans = 0;
    std::size_t next_read = 0;
    std::optional<Rollout> rollout{};
    bool step_is_started = false;
    Verdict verdict = Verdict::GoOn;
    bool is_complete = false;
    bool topology_changed = false;
  } update_;
  Actions actions_;
};

}  // namespace osmlash
