// Judges an osmlash-status.json.
#pragma once

#include "cli/operate/plugin_link.h"

namespace osmlash::operate {

// The values are exit codes, and those that monitoring systems expect.
enum class Health : std::uint8_t { Well, Attention, Critical };

std::string_view name_of(Health health);

struct Advice {
  Health health{};
  std::string problem;
  std::string remedy;
};

struct Diagnosis {
  bool is_alive = false;       // otherwise the rest of the status is stale
  std::vector<Advice> advice;  // the worst first

  Health health() const { return advice.empty() ? Health::Well : advice.front().health; }
};

// The package is upgraded before opensm restarts, so a status may lack a list.
inline Message list_in(const Message& status, const char* name) {
  return status.value(name, Message::array());
}

// `is_gone`: its process is known to have ended, whatever the heartbeat says.
Diagnosis diagnose(const Message& status, std::int64_t now, bool is_gone);

}  // namespace osmlash::operate
