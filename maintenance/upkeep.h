// What an operator should know of the switches and cables after a sweep.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "maintenance/drains.h"
#include "maintenance/inventory.h"

namespace osmlash {

struct HeldCable {
  Part cable;
  bool is_needed = false;  // it stays in use, since there is no other way
  unsigned failures = 0;   // none: it is held because OpenSM marked its near port unhealthy
  std::int64_t seconds = 0;
  std::int64_t until = 0;  // seconds since 1970

  bool flaps() const { return failures > 0; }
};

struct LaggingCable {
  Part cable;
  std::string rate;
  std::string usual_rate;
};

struct Upkeep {
  std::vector<Part> down;  // but for what is drained
  std::string drain_file;
  std::string drain_file_problem;  // why the entries are those of an earlier reading
  std::vector<Drain> drains;
  std::vector<HeldCable> held;
  std::vector<LaggingCable> slow;
  std::uint64_t entries_moved = 0;  // since OpenSM started
};

struct Remark {
  bool is_warning = false;
  std::string text;
};

// The log's lines for a sweep that found `news` and led from one state to the other.
std::vector<Remark> remarks_on(std::span<const Happening> news, const Upkeep& before,
                               const Upkeep& after);

}  // namespace osmlash
