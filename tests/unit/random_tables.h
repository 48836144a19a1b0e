// Small fabrics with tables that range from sound to garbage, for tests of what judges or stores
// tables.
#pragma once

#include "verify/checker.h"

namespace osmlash {

// Shortest paths, spread over equally short ones by LID. They take no care about credit loops.
ForwardingTables shortest_path_tables(const SwitchGraph& graph);

// Switch n is node n, has LID n + 1, and its port 1 leads to port 2 of the next. Its hosts are on
// the ports from 3 up.
Fabric ring_with_hosts(unsigned switches, unsigned hosts_each);

struct RandomTables {
  explicit RandomTables(unsigned seed);
  RandomTables(Fabric given, unsigned seed);

  Fabric fabric;
  SwitchGraph graph;
  Tables tables;
  Traffic traffic;
};

}  // namespace osmlash
