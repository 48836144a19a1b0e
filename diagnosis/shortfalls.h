// Where the cabling between switches gives less than it should.
#pragma once

#include "diagnosis/scene.h"

namespace osmlash::diagnosis {

// A cable between switches that is slow, drained, held or down.
struct Shortfall {
  CauseKind kind{};
  PortRef end;
  std::string name;
  double lost_mbps = 0;
  bool was_found_idle = false;  // held since an earlier master left it so
  SwitchId near = no_switch;    // in the intact graph
  SwitchId far = no_switch;
};

class Shortfalls {
 public:
  // `hosts_mended` is the scene's graph, with other rates for its endpoints.
  Shortfalls(const Scene& scene, const SwitchGraph& hosts_mended);

  bool empty() const { return all_.empty(); }
  // Both have the switches and endpoints of the scene's graph, by the same numbers. The intact one
  // has every cable at its peers' speed, and after the others a stand-in for each absent switch.
  const SwitchGraph& usable() const { return usable_; }
  const SwitchGraph& intact() const { return intact_; }

  // The slow cables among these wires.
  std::vector<const Shortfall*> among(std::span<const Wire> wires) const;
  // Those whose traffic these wires must take on: they lead up from the same switch.
  std::vector<const Shortfall*> beside(std::span<const Wire> wires) const;
  std::vector<const Shortfall*> at_switches_of(std::size_t job) const;

 private:
  void restore(Fabric& intact, const Observations::IdleCable& cable);
  template <class Test>
  std::vector<const Shortfall*> those(Test test) const;

  const Scene& scene_;
  std::vector<Shortfall> all_;
  SwitchGraph usable_;
  SwitchGraph intact_;
  IdVector<SwitchId, std::uint16_t> level_;
};

// One cause for each kind among them, which share the cost by the capacity that they take.
std::vector<Cause> blame(const Scene& scene, std::span<const Shortfall* const> found, double cost);

}  // namespace osmlash::diagnosis
