// Follows the file of osmlash.jobs, and has the subnet routed again when the jobs change.
#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/ticker.h"
#include "base/watched_file.h"
#include "fabric/io/servers.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

class JobWatcher {
 public:
  explicit JobWatcher(const Daemon& daemon) : daemon_(daemon) {}

  // Reads this file, or none if the path is empty. For each heavy sweep, without the lock.
  void follow(const std::filesystem::path& path);
  // For a routing that starts. Their order does not depend on that of the lines. While the file is
  // missing or faulty, they are those of the last good one.
  std::vector<Job> jobs_in(const Fabric& fabric);
  // Why they are, or empty.
  std::string problem() const;

 private:
  void poll();
  std::vector<Job> current_jobs();
  void adopt(const WatchedFile::Content& content, const Servers& servers);
  void report(const std::vector<Placement::Absence>& absences);

  const Daemon& daemon_;
  WatchedFile file_{limits::max_jobs_bytes};

  mutable std::mutex mutex_;        // guards what follows; taken after the subnet's lock, if at all
  std::optional<Servers> servers_;  // of the last routing
  WatchedFile::Content seen_;
  std::string problem_;
  JobsFile last_good_;
  std::vector<Job> routed_;
  std::set<std::string> absent_;  // servers that have been reported

  std::optional<Ticker> ticker_;
};

}  // namespace osmlash
