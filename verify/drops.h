// The ports at which traffic meets VL15, or a VL that is not operated.
#pragma once

#include <map>

#include "verify/lanes.h"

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

  void merge(const Drops& other) {
    for (const auto& [port, drop] : other.by_port) {
      Drop& own = by_port[port];
      own.classes |= drop.classes;
      own.vls |= drop.vls;
      own.circulates |= drop.circulates;
    }
  }

  std::map<PortRef, Drop> by_port;

 private:
  void add(PortRef at, Sl2Vl table, SlSet faults) {
    Drop& drop = by_port[at];
    drop.classes |= faults;
    for_each_in<Sl>(faults, [&](Sl sl) { drop.vls |= bit_of(table[sl]); });
  }
};

}  // namespace osmlash::verify
