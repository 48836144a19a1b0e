// Which jobs cross which cable.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "verify/completion.h"

namespace osmlash {

// The wire on which a port sends. None unless it is a switch's port, or is cabled to one.
std::optional<Wire> wire_from(const Fabric& fabric, const SwitchGraph& graph, PortRef port);
PortRef sender_of(const Fabric& fabric, const SwitchGraph& graph, Wire wire);

// Build it once for a set of tables and jobs; a question is then a binary search. It refers to the
// fabric and the graph. Jobs are given by their positions, in ascending order.
class Crossings {
 public:
  Crossings(const Fabric& fabric, const SwitchGraph& graph, const ForwardingTables& forwarding,
            std::span<const Job> jobs);

  // In either direction, for either end of a cable.
  std::vector<std::size_t> jobs_across(PortRef end) const;
  std::vector<std::size_t> jobs_on(Wire wire) const;
  bool passes(std::size_t job, SwitchId sw) const;

 private:
  const Fabric& fabric_;
  const SwitchGraph& graph_;
  using Crossing = std::pair<Wire, std::size_t>;
  IdVector<SwitchId, std::vector<Crossing>> crossings_;  // sorted
  std::vector<std::vector<Wire>> wires_;                 // by job
};

}  // namespace osmlash
