// Gives LIDs to this host's uncabled ports.
//
// The work runs on a thread of its own, because light sweeps raise no event and because a port that
// does not answer must not hold up a sweep. A pass that finds nothing to do reads what `ibstat`
// reads, and sends no packet unless OpenSM's own port is down.
#include <fmt/core.h>
#include <opensm/osm_db_pack.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "loopback/port_editor.h"
#include "plugin/loopback/loopback_reservations.h"
#include "plugin/loopback/loopback_sm_port.h"
#include "plugin/opensm/feature.h"

namespace osmlash {
namespace {

using loopback::LocalPort;
using Clock = std::chrono::steady_clock;

// Ends a pass: OpenSM is numbering the fabric, and raises an event when it is done.
struct NotNow : std::exception {};

// What is wrong with a port or an adapter, so that it is logged once and tried less and less often.
struct Trouble {
  std::string message;
  std::chrono::seconds wait{};
  Clock::time_point next_try;
};

// What a pass needs to know of OpenSM, copied when it starts, since other threads change it.
struct ManagerState {
  Guid port{};
  bool port_is_up = false;
  bool is_master = false;
};

class LoopbackKeeper : public Feature {
 public:
  explicit LoopbackKeeper(const Daemon& daemon)
      : daemon_(daemon),
        subnet_(daemon.osm.subn),
        period_(poll_period(subnet_.opt.sweep_interval)),
        sm_port_(daemon.osm),
        reservations_(daemon),
        worker_([this] { work(); }) {}

  ~LoopbackKeeper() override {
    raise(stopping_);
    worker_.join();
  }

  void on_event(osm_epi_event_id_t event) override {
    // The sweeper, on which this runs, writes it under no lock.
    port_is_up_ = subnet_.last_sm_port_state != 0;
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) reservations_.prepare_for_numbering();
    if (event == OSM_EVENT_ID_UCAST_ROUTING_DONE || event == OSM_EVENT_ID_STATE_CHANGE) {
      raise(pass_is_due_);
    }
  }

 private:
  static std::chrono::seconds poll_period(std::uint32_t sweep_interval) {
    if (sweep_interval == 0) return limits::loopback_poll_period;
    return std::min(limits::loopback_poll_period, std::chrono::seconds(sweep_interval));
  }

  void raise(bool& flag) {
    const std::lock_guard lock(mutex_);
    flag = true;
    wake_.notify_one();
  }

  // A pass that is due runs even at shutdown, or `opensm --once` might leave without one.
  bool wait_for_next_pass() {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, period_, [&] { return pass_is_due_ || stopping_; });
    return std::exchange(pass_is_due_, false) || !stopping_;
  }

  void work() noexcept {
    while (wait_for_next_pass()) {
      daemon_.guarded("loopback", [&] {
        try {
          pass();
          reservations_.save();
        } catch (const NotNow&) {
          // The next pass takes it up.
        } catch (const std::exception& problem) {
          complain("loopback", problem.what());
        }
      });
    }
  }

  ManagerState read_manager_state() const {
    ManagerState state{{}, port_is_up_, daemon_.is_master()};
    const SubnetLock lock(daemon_.osm);
    state.port = Guid{cl_ntoh64(subnet_.sm_port_guid)};
    return state;
  }

  void pass() {
    manager_ = read_manager_state();
    loopback::LocalPorts found = loopback::list_local_ports();
    for (const std::string& problem : found.problems) complain(problem, problem);
    std::vector<LocalPort> windows = found.ports;
    const auto own = std::ranges::find_if(found.ports, [&](auto& port) { return is_own(port); });
    if (own != found.ports.end()) {
      refresh_own_port(*own);
      // LIDs need only be free, and low, in the fabric that OpenSM is part of. A master knows it.
      if (!own->status.is_uncabled()) {
        windows.assign(manager_.is_master ? 0 : 1, *own);
      } else {
        std::erase_if(windows, [&](auto& port) { return is_own(port); });
      }
    }

    loopback::PortEditor editor(
        found.ports, std::move(windows), [&](const LocalPort& port) { return connect(port); },
        false);
    // LIDs that ports hold are reserved before any new one is chosen.
    for (const LocalPort& port : found.ports) {
      if (!port.is_infiniband || !port.status.is_uncabled()) {
        troubles_.erase(port.name());
      } else if (port.status.has_lid()) {
        renew(port);
      }
    }
    for (const LocalPort& port : found.ports) assign(editor, port);
  }

  bool is_own(const LocalPort& port) const { return port.guid == manager_.port; }

  std::uint64_t m_key_of(const LocalPort& port) const {
    const SubnetLock lock(daemon_.osm);
    std::uint64_t m_key = cl_ntoh64(subnet_.opt.m_key);
    if (subnet_.opt.m_key_lookup != FALSE)
      osm_db_guid2mkey_get(subnet_.p_g2m, raw(port.guid), &m_key);
    return m_key;
  }

  std::unique_ptr<loopback::SmpChannel> connect(const LocalPort& port) {
    const std::uint64_t m_key = m_key_of(port);
    return is_own(port) ? sm_port_.open(m_key) : open_umad_channel(port, m_key);
  }

  // The simulator lists a port as it was when the process started.
  void refresh_own_port(LocalPort& port) {
    if (manager_.port_is_up && !port.status.is_uncabled()) return;
    if (is_resting(port)) return;
    try {
      port.status = connect(port)->get_port_info(port.number).status();
    } catch (const loopback::PortError& error) {
      fail(port, error.what());
    }
  }

  void renew(const LocalPort& port) {
    if (reservations_.renew(port)) return;
    complain(port.name(),
             fmt::format("{} has {}, which now belongs to a port of the fabric; that does no "
                         "harm, and it gets another when it is cabled",
                         port.name(), describe(port.status.address.lids)));
  }

  void assign(loopback::PortEditor& editor, const LocalPort& port) {
    if (is_resting(port)) return;
    const loopback::PortReport report = editor.assign(port, [&](const loopback::LidSet& taken) {
      const std::optional<loopback::Address> address = reservations_.claim(port.guid, taken);
      if (!address) throw NotNow();
      return *address;
    });
    if (is_failure(report.outcome)) fail(port, report.message);
    if (report.outcome != loopback::Outcome::Assigned) return;
    troubles_.erase(port.name());
    daemon_.info(fmt::format("loopback: uncabled {} {}", port.name(), report.message));
  }

  bool is_resting(const LocalPort& port) const {
    const auto trouble = troubles_.find(port.name());
    return trouble != troubles_.end() && Clock::now() < trouble->second.next_try;
  }

  void fail(const LocalPort& port, std::string_view cause) {
    complain(port.name(), fmt::format("no LID for {}: {}", port.name(), cause));
    Trouble& trouble = troubles_[port.name()];
    trouble.wait = std::min(limits::max_loopback_retry_wait, std::max(period_, 2 * trouble.wait));
    trouble.next_try = Clock::now() + trouble.wait;
  }

  void complain(const std::string& subject, const std::string& message) {
    if (std::exchange(troubles_[subject].message, message) != message) {
      daemon_.warn("loopback: " + message);
    }
  }

  const Daemon& daemon_;
  const osm_subn_t& subnet_;
  const std::chrono::seconds period_;
  SmPortAgent sm_port_;
  LidReservations reservations_;
  std::map<std::string, Trouble> troubles_;  // the worker's alone
  ManagerState manager_;                     // likewise
  std::atomic<bool> port_is_up_ = subnet_.last_sm_port_state != 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  bool pass_is_due_ = false;
  bool stopping_ = false;
  std::thread worker_;  // last, since it uses all the others
};

}  // namespace

std::unique_ptr<Feature> make_loopback_keeper(const Daemon& daemon) {
  if (!daemon.options.loopback) return nullptr;
  return std::make_unique<LoopbackKeeper>(daemon);
}

}  // namespace osmlash
