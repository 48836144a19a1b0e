// The switches, hosts and cables that sweeps have found, and which of them are missing now.
//
// A node keeps its id for as long as it is known, and one that takes the place of a missing one
// takes its id too. A missing cable is known until one of its ports gets another, and a missing
// node as long as known cables lead to it. So the inventory stays as large as the fabric.
#pragma once

#include <set>
#include <unordered_map>

#include "fabric/tables.h"

namespace osmlash {

// A node is given by its port 0. A cable is always given by the same end: its switch's, or of two
// the one with the lower GUID.
struct TopologyChange {
  enum class Kind : std::uint8_t { Went, Returned, Appeared, Replaced };

  Kind kind{};
  PortRef at;
  bool with_switch = false;  // a cable whose switch came or went in the same sweep
};

class Inventory {
 public:
  Inventory() = default;
  explicit Inventory(Fabric known, std::set<PortRef> missing = {}, std::set<PortRef> released = {});

  // What differs from the sweep before, switches first. Nothing for the first sweep.
  std::vector<TopologyChange> observe(const RoutedFabric& seen);

  // With all that is missing. A node that is forgotten leaves an entry without a GUID.
  const Fabric& known() const { return *known_; }
  const std::shared_ptr<const Fabric>& shared_known() const { return known_; }
  // Nodes, and both ends of cables.
  const std::set<PortRef>& missing() const { return missing_; }
  // Those of them that are gone for good.
  const std::set<PortRef>& released() const { return released_; }
  void release(PortRef at) { released_.insert(at); }
  // The missing switches, then the missing cables between switches that are there, unless released.
  std::vector<PortRef> down() const;

  // Between the ids of the fabric that was last observed and ours.
  PortRef known_as(PortRef seen) const { return {known_id_[seen.node], seen.port}; }
  std::optional<PortRef> in_sight(PortRef at) const;
  std::optional<PortRef> find(Guid node, PortNumber port) const;
  // The end by which the cable in this port is given.
  PortRef cable_at(PortRef end) const;

 private:
  void identify(const RoutedFabric& seen);
  void identify_switches(const RoutedFabric& seen, std::vector<bool>& taken);
  Fabric merged_with(const Fabric& seen);
  std::vector<TopologyChange> changes_since(const Fabric& old,
                                            const std::set<PortRef>& was_missing) const;
  void index_nodes();

  std::shared_ptr<const Fabric> known_ = std::make_shared<const Fabric>();
  std::set<PortRef> missing_;
  std::set<PortRef> released_;
  std::unordered_map<Guid, NodeId> by_guid_;
  IdVector<NodeId, NodeId> known_id_;
  IdVector<NodeId, NodeId> seen_id_;
};

}  // namespace osmlash
