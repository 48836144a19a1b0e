// What a planned change would do, worked out on a copy of the controller from the tables in force.
#pragma once

#include "operations/condition_json.h"

namespace osmlash {

struct Rehearsal {
  OrderedJson findings;
  std::vector<std::string> objections{};  // why it needs --force
};

OrderedJson rehearse_rebalance(Controller trial);
// `trial` has read the new drain file.
Rehearsal rehearse_drains(Controller trial, bool adds_drains);

}  // namespace osmlash
