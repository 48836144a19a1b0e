// What an operator should know of the switches and cables after a sweep.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "maintenance/drains.h"

namespace osmlash {

struct Hold {
  enum class Cause : std::uint8_t { Flapping, Unhealthy };

  Part part;
  Cause cause{};
  unsigned failures = 0;
  std::int64_t seconds = 0;
  std::int64_t until = 0;  // seconds since 1970; 0: as long as the cause lasts
  bool is_needed = false;  // it stays in use
  bool is_capped = false;  // since holds take enough from its switches, not for want of another way
};

struct LaggingCable {
  Part cable;
  std::string rate;
  std::string usual_rate;
};

struct FabricCondition {
  std::vector<Part> down;  // but for what is drained
  std::string drain_file;
  std::string drain_file_problem;  // why the entries are those of an earlier reading
  std::vector<Drain> drains;
  std::vector<Hold> holds;
  std::vector<Part> found_idle;
  std::vector<LaggingCable> slow;
};

// A line for the log.
struct Notice {
  enum class Level : std::uint8_t { Info, Warning, Error };

  Level level{};
  std::string text;
  const char* event = nullptr;  // if it belongs in the history, its kind
  std::optional<Part> part{};
};

std::vector<Notice> notices_of(const Fabric& known, std::span<const TopologyChange> changes,
                               const FabricCondition& before, const FabricCondition& after);

}  // namespace osmlash
