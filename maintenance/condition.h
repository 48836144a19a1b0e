// What an operator should know of the switches and cables after a sweep.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "maintenance/drains.h"
#include "maintenance/wall_time.h"

namespace osmlash {

struct Hold {
  enum class Cause : std::uint8_t { Flapping, Unhealthy, Errors };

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

struct ErringCable {
  Part part;
  PortRef known;
  double errors_per_second = 0;
  std::optional<WallTime> confirmed{};  // by the last reading, if it stays bad
};

// There may be many, and they change between sweeps. The worst is first.
using ErringCables = std::shared_ptr<const std::vector<ErringCable>>;

struct FabricCondition {
  std::vector<Part> down;  // but for what is drained
  std::string drain_file;
  std::string drain_file_problem;  // why the entries are those of an earlier reading
  std::vector<Drain> drains;
  std::vector<Hold> holds;
  std::vector<Part> found_idle;
  std::vector<LaggingCable> slow;
  ErringCables erring = std::make_shared<std::vector<ErringCable>>();  // but for what is drained
};

bool is_drained(const FabricCondition& condition, const Part& part);

// Who wants a change, and why.
struct Asker {
  std::string user{};
  std::string reason{};
};

// A line for the log, a record for the history, or both.
struct Notice {
  enum class Level : std::uint8_t { Info, Warning, Error, Unlogged };

  Level level{};
  std::string text;
  std::string_view event{};  // if it belongs in the history, its kind; a literal
  std::optional<Part> part{};
  Asker asker{};
  std::string job{};
  std::string ending{};  // of the line alone
};

Notice news_of(const Part& part, std::string_view what, std::string_view event = {});

std::vector<Notice> notices_of(const Fabric& known, std::span<const TopologyChange> changes,
                               const FabricCondition& before, const FabricCondition& after);

}  // namespace osmlash
