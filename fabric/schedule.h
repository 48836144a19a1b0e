// A change of the devices' tables under running traffic, in the one form in which it is found,
// proved, shown and sent.
#pragma once

#include <variant>

#include "fabric/batch.h"
#include "fabric/tables.h"

namespace osmlash {

// What the devices hold before the first step, on the graph that is routed.
struct TablesInForce {
  // Forwarding is blank for LIDs that are nobody's, and in a switch that has no active port.
  // Multicast is an upper bound. A tree whose SLs are unknown has all.
  Tables tables;
  // These may hold anything. Each list is sorted.
  std::vector<SwitchId> unknown_forwarding{};
  std::vector<SwitchId> unknown_sl2vl{};
  // Both directions of each cable that passes no data yet. Entries may lead to it all the same.
  std::vector<LinkId> inactive{};
};

// Every entry that differs from these tables, without a list of them.
struct WriteTables {
  ForwardingTables forwarding;
};

struct WriteEntries {
  Batch batch;
};

// The SL2VL table of each pair of ports, and the arbitration that goes with them.
struct WriteSl2Vl {
  Sl2VlTables sl2vl;
};

// Afterwards each group keeps to the cables of the tree that has its SL. A group that another
// subnet manager left keeps to those of the first tree.
struct WriteMulticast {
  std::vector<MulticastTree> trees;
};

// All inactive cables. Without this step they become active after the last one.
struct ActivateCables {};

// PathRecords give these from now on. Live connections keep the SLs that they have.
struct AnnounceSls {
  PathSls sls;
};

// The writes of one step are in flight together, and any subset of them may land. The next step
// starts only when all have been acknowledged.
using Step = std::variant<WriteTables, WriteEntries, WriteSl2Vl, WriteMulticast, ActivateCables,
                          AnnounceSls>;
using Schedule = std::vector<Step>;

}  // namespace osmlash
