// Turns the controller's notices into the records of the history. docs/stored-files.md has their
// format.
#pragma once

#include "controller/controller.h"

namespace osmlash {

// What one event led to.
struct Episode {
  WallTime time;
  std::vector<Notice> notices;
  Situation before;
  Situation after;
};

// Lines of JSON. A busy queue must not push out what happened to the hardware, so jobs that start
// and end are kept apart.
struct HistoryLines {
  std::string fabric;
  std::string jobs;
};

// Finds out which jobs each notice touches, which takes a while.
void add_records(const Episode& episode, const std::string& master, HistoryLines& lines);

}  // namespace osmlash
