// Patterns whose flows all run at once. Each wire is shared max-min fairly between its flows, none
// of which takes more than its group's rate, and a group ends with its slowest wire.
#pragma once

#include "verify/completion_wires.h"

namespace osmlash::verify {

class FluidModel {
 public:
  FluidModel(const Wires& wires, const ForwardingTables& forwarding);

  // One for each group. A cost is the time that a flow takes on that wire.
  std::vector<GroupTime> run(Groups groups);

 private:
  // The flows of one group on one wire.
  struct Claim {
    WireIndex wire;
    std::uint32_t group;
    double flows;
    double rate;  // that each of them asks for
  };

  void run_step(Groups groups, std::uint32_t step, std::vector<GroupTime>& times);
  double fair_rate(std::span<const Claim> claims) const;

  const Wires& wires_;
  FlowCounter counter_;
  SparseSums flows_;
  std::vector<double> asked_;  // by wire; 0 between steps
};

}  // namespace osmlash::verify
