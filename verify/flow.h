// Lets the assumed traffic flow through the tables, and records the dependencies that it makes.
#pragma once

#include "verify/dependency_graph.h"
#include "verify/injection.h"

namespace osmlash::verify {

// For one thread.
class Flow {
 public:
  explicit Flow(const Subnet& subnet) : subnet_(subnet), lanes_(subnet.lanes) {}

  // Packets follow every entry of the block, as far as they get. No switch sends to the LIDs that
  // `silent` has for it.
  void send(const RouteBlock& block, const LidsBySwitch& silent, DependencyGraph& dependencies);
  void send(const MulticastTree& tree, DependencyGraph& dependencies);

  Drops drops;
  VlSet vls_used = 0;

 private:
  void spread(const RouteBlock& block, Sl sl);
  void take_turns(const RouteBlock& block, Sl sl, SwitchId sw, std::size_t word,
                  DependencyGraph& dependencies);
  void deliver(const RouteBlock& block, Sl sl);
  LidSet& present(Sl sl, SwitchId sw, unsigned row) {
    return present_[raw(sl)][std::size_t{raw(sw)} * lanes_.row_count() + row];
  }

  const Subnet& subnet_;
  const Lanes& lanes_;
  Presence present_;
  std::vector<LidSet> passed_on_;
};

}  // namespace osmlash::verify
