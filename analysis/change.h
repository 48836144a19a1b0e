#pragma once

#include "fabric/tables.h"

namespace osmlash {

// What going from one routing to another disturbs, among the switches and LIDs that both have.
struct Change {
  double entries = 0;   // the share of forwarding entries that differ
  double path_sls = 0;  // the share of pairs of hosts whose SL differs
};

Change measure_change(const SwitchGraph& old_graph, const Tables& old_tables,
                      const SwitchGraph& new_graph, const Tables& new_tables);

}  // namespace osmlash
