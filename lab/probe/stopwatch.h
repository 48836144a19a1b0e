// Measures the time and memory that a routing engine spends in its two routing callbacks.
#pragma once

#include <chrono>

#include "plugin/opensm/opensm.h"

namespace osmlash::probe {

using Clock = std::chrono::steady_clock;

struct Cost {
  Clock::time_point started;
  double seconds = 0;
  double mib = 0;  // how far the process's peak memory rose above where it stood before
};

// Starts measuring the first engine in OpenSM's list. Call it once, when the callbacks are final.
void attach_stopwatch(osm_opensm_t& osm);

// The cost of the latest routing; nothing if there was none since the last call.
Cost take_cost();

}  // namespace osmlash::probe
