// Lets the assumed traffic flow through the tables, and records where it goes.
#pragma once

#include <functional>
#include <map>

#include "verify/route_tree.h"
#include "verify/turn_table.h"

namespace osmlash::verify {

// Why a port drops packets.
struct Drop {
  SlSet classes = 0;
  std::uint16_t vls = 0;    // bit n: some are mapped to VL n
  bool circulates = false;  // it sends multicast back into its own switch
};

class Drops {
 public:
  // Each returns the classes that pass, and records those that wrongly do not.
  SlSet pass(const Lanes& lanes, SwitchId sw, unsigned row, PortNumber out, SlSet classes) {
    const Gate gate = lanes.gate(sw, row, out);
    if (const SlSet faults = classes & gate.faults) {
      add({lanes.graph.switches[sw].node, out}, lanes.table(sw, row, out), faults);
    }
    return classes & gate.passes;
  }
  SlSet pass(const Lanes& lanes, const Endpoint& source, SlSet classes) {
    const Gate gate = lanes.gate(source);
    if (const SlSet faults = classes & gate.faults) {
      add(source.port, table_of(lanes.tables.sl2vl, source.port), faults);
    }
    return classes & gate.passes;
  }

  std::map<PortRef, Drop> by_port;

 private:
  void add(PortRef at, Sl2Vl table, SlSet faults) {
    Drop& drop = by_port[at];
    drop.classes |= faults;
    for_each_in<Sl>(faults, [&](Sl sl) { drop.vls |= static_cast<SlSet>(1U << raw(table[sl])); });
  }
};

struct Flow {
  explicit Flow(const Lanes& lanes) : turns(lanes) {}

  TurnTable turns;
  Drops drops;
  std::uint64_t lost_pairs = 0;
  std::vector<LidPair> lost_examples;
};

Flow flow_unicast(const Lanes& lanes, const Wiring& wiring, unsigned threads);

// Is told that packets which entered `link` through `row` go on to port `out` of the next switch.
using TurnVisitor = std::function<void(LinkId link, unsigned row, SlSet classes, PortNumber out)>;

// Floods the tree from each of its members.
void flow_multicast(const Lanes& lanes, const MulticastTree& tree, Drops& drops,
                    const TurnVisitor& visit);

}  // namespace osmlash::verify
