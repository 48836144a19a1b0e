// Runs the controller inside OpenSM: lets one thread at a time have it, tells it what happens
// between sweeps, and does what it asks that needs no packet.
#pragma once

#include <mutex>
#include <thread>

#include "base/local_socket.h"
#include "base/ticker.h"
#include "controller/controller.h"
#include "plugin/routing/counter_feed.h"
#include "plugin/routing/history_files.h"
#include "plugin/routing/reroutes.h"

namespace osmlash {

class ControllerHost {
 public:
  explicit ControllerHost(const Daemon& daemon);
  ~ControllerHost();

  // Returns the rest of the actions. Only a Sweep or a RoutingFailed may come under the subnet's
  // lock.
  Actions with_controller(const std::function<Actions(Controller&)>& call);
  template <class Event>
  Actions handle(Event event) {
    return with_controller(
        [&](Controller& controller) { return controller.handle(std::move(event)); });
  }
  void note_failed_routing() { handle(RoutingFailed{ticket_}); }
  RoutingStatus status();
  Situation situation();
  CounterFeed& counters() { return counters_; }

  // For the sweeper, after a discovery and without the lock.
  void read_files(bool is_new_master);
  // Under the lock: adds what was read, and returns whether we asked for this routing.
  bool start_routing(Sweep& sweep);

 private:
  void log(const Notice& notice) const;
  void store(const StateDocument& document);
  void search(JobSearch asked);
  void tick();
  void open_socket();

  const Daemon& daemon_;
  Reroutes reroutes_{daemon_};
  CounterFeed counters_{daemon_};
  HistoryFiles history_{daemon_};
  WatchedFile drain_file_{limits::max_drain_bytes};
  WatchedFile jobs_file_{limits::max_jobs_bytes};

  // The sweeper's.
  Ticket ticket_ = 0;
  std::shared_ptr<const StateDocument> stored_;
  std::filesystem::path usual_drain_file_;
  std::string store_failure_;

  std::size_t routed_names_ = 0;  // under the subnet's lock
  // The ticker's.
  std::size_t polled_names_ = 0;
  unsigned ticks_ = 0;
  std::string socket_failure_;

  std::mutex mutex_;  // guards the rest; taken after the subnet's lock
  Controller controller_;
  std::optional<JobSearch> due_search_;
  std::stop_source stop_search_;
  std::condition_variable_any search_is_due_;

  std::jthread searcher_;
  std::unique_ptr<SocketServer> socket_;
  std::optional<Ticker> ticker_;
};

}  // namespace osmlash
