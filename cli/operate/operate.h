// The commands that deal with a running plugin.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.h"
#include "cli/command.h"

namespace osmlash::operate {

struct Arguments {
  std::filesystem::path cache_dir = "/var/cache/opensm";
  std::optional<std::uint64_t> port_guid;
  std::chrono::seconds::rep wait = limits::default_command_wait.count();
  std::vector<std::string> places;
  bool all = false;
  bool dry_run = false;
  bool force = false;
  bool json = false;
  std::string reason;
  std::string job;
  std::string since;
  std::string until;
};

Exit run_status(const Arguments& arguments);
Exit run_job(const Arguments& arguments);
Exit run_history(const Arguments& arguments);
Exit run_drain(const Arguments& arguments);
Exit run_undrain(const Arguments& arguments);
Exit run_release(const Arguments& arguments);
Exit run_rebalance(const Arguments& arguments);

}  // namespace osmlash::operate
