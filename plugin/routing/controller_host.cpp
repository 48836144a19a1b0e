#include "plugin/routing/controller_host.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "operations/commands.h"
#include "plugin/routing/fabric_work.h"
#include "plugin/routing/state_files.h"
#include "plugin/routing/subnet_reader.h"

namespace osmlash {
namespace {

constexpr unsigned ticks_per_slow_poll = 4;

WatchedFile::Content read_drain_file(const std::string& path) {
  WatchedFile file(limits::max_drain_bytes);
  file.follow(path);
  return file.content();
}

}  // namespace

ControllerHost::ControllerHost(const Daemon& daemon)
    : daemon_(daemon), searcher_([this](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "osmlash-jobs");
        std::unique_lock lock(mutex_);
        while (search_is_due_.wait(lock, stop, [&] { return due_search_.has_value(); }) &&
               !stop.stop_requested()) {
          JobSearch asked = std::move(*std::exchange(due_search_, {}));
          lock.unlock();
          daemon_.guarded("routing the jobs", [&] { search(std::move(asked)); });
          lock.lock();
        }
      }) {
  open_socket();
  ticker_.emplace(limits::file_poll_period,
                  [this] { daemon_.guarded("watching for changes", [&] { tick(); }); });
}

ControllerHost::~ControllerHost() {
  searcher_.request_stop();
  const std::lock_guard lock(mutex_);
  stop_search_.request_stop();
}

Actions ControllerHost::with_controller(const std::function<Actions(Controller&)>& call) {
  std::unique_lock lock(mutex_);
  Situation before = controller_.situation();
  Actions actions = call(controller_);
  if (std::ranges::any_of(actions.log, [](const Notice& one) { return !one.event.empty(); }))
    history_.add({wall_time(), actions.log, std::move(before), controller_.situation()});
  if (actions.stop_search) stop_search_.request_stop();
  if (actions.search) {
    stop_search_ = {};
    due_search_ = std::exchange(actions.search, {});
    search_is_due_.notify_one();
  }
  lock.unlock();
  for (const Notice& notice : actions.log) log(notice);
  if (actions.store) store(*actions.store);
  reroutes_.grant(actions.wish);
  return actions;
}

RoutingStatus ControllerHost::status() {
  const std::lock_guard lock(mutex_);
  return controller_.status();
}

Situation ControllerHost::situation() {
  const std::lock_guard lock(mutex_);
  return controller_.situation();
}

void ControllerHost::read_files(bool is_new_master) {
  {
    const std::lock_guard lock(mutex_);
    ticket_ = controller_.last_ticket();  // first, so that it covers what its holder wrote
  }
  if (is_new_master) {
    stored_ = load_state(daemon_);
    usual_drain_file_ = absolute(daemon_.cache_file("osmlash-drain"));
    // The drains belong to the subnet, so a standby goes on with its master's file.
    const std::filesystem::path earlier = stored_ ? stored_->maintenance.drain_file : "";
    const std::filesystem::path shared = usual_drain_file_.parent_path() / earlier.filename();
    std::error_code ignored;
    if (earlier.filename().string().starts_with("osmlash-drain") && exists(shared, ignored))
      usual_drain_file_ = shared;
  }
  const std::string& chosen = daemon_.options.drain;
  drain_file_.follow(chosen.empty() ? usual_drain_file_ : std::filesystem::path(chosen));
  jobs_file_.follow(daemon_.options.jobs);
}

bool ControllerHost::start_routing(Sweep& sweep) {
  sweep.drain_file = drain_file_.content();
  sweep.jobs_file = jobs_file_.content();
  sweep.ticket = ticket_;
  sweep.stored = std::exchange(stored_, {});
  routed_names_ = hash_of_names(daemon_.osm.subn);
  return reroutes_.take();
}

void ControllerHost::log(const Notice& notice) const {
  if (notice.level == Notice::Level::Info) daemon_.info(notice.text + notice.ending);
  if (notice.level == Notice::Level::Warning) daemon_.warn(notice.text + notice.ending);
  if (notice.level == Notice::Level::Error) daemon_.error(notice.text + notice.ending);
}

void ControllerHost::store(const StateDocument& document) {
  const auto write = [&] { store_state(daemon_, document); };
  if (daemon_.try_writing(store_failure_, write,
                          "; a restart may change SLs, and forgets holds and what is down"))
    return;
  const std::lock_guard lock(mutex_);
  controller_.note_store_failed();
}

void ControllerHost::search(JobSearch asked) {
  std::unique_lock lock(mutex_);
  const std::stop_token stop = stop_search_.get_token();
  lock.unlock();
  try {
    auto routes =
        std::make_shared<const JobRoutes>(search_job_routes(*asked.plan, asked.jobs, stop));
    if (!stop.stop_requested()) asked.routes = std::move(routes);
  } catch (const std::exception& problem) {
    asked.problem = problem.what();
  }
  handle(std::move(asked));
}

void ControllerHost::tick() {
  Tick tick{.now = wall_time(), .drain_file_changed = drain_file_.poll()};
  if (jobs_file_.poll()) tick.jobs_file = jobs_file_.content();
  if (++ticks_ % ticks_per_slow_poll == 0) {
    if (!socket_) open_socket();
    const SubnetLock lock(daemon_.osm);
    // Hosts are named one after another, so this waits for a pause.
    const std::size_t names = hash_of_names(daemon_.osm.subn);
    tick.names_changed = std::exchange(polled_names_, names) == names &&
                         std::exchange(routed_names_, names) != names;
  }
  if (const auto known = situation().known) tick.counters = counters_.digest(*known, tick.now);
  handle(std::move(tick));
  history_.flush();
}

void ControllerHost::open_socket() {
  const auto answer = [this](const std::string& question) {
    std::string text =
        answer_command({[this](const auto& call) { with_controller(call); }, read_drain_file,
                        daemon_.instance.port(), daemon_.is_master()},
                       question);
    history_.flush();  // so that it shows what the command has done
    return text;
  };
  daemon_.try_writing(
      socket_failure_,
      [&] {
        socket_ =
            std::make_unique<SocketServer>(absolute(daemon_.cache_file("osmlash.control")), answer);
      },
      "; the osmlash command cannot reach this opensm until that works");
}

}  // namespace osmlash
