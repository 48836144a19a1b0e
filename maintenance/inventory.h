// The switches and cables that sweeps have found, and which of them are missing now.
//
// A missing cable is remembered until one of its ports gets another, and a missing node as long as
// remembered cables lead to it. So a replaced part drops out, and the record stays fabric-sized.
#pragma once

#include <unordered_map>
#include <vector>

#include "maintenance/part.h"

namespace osmlash {

struct Happening {
  enum class Kind : std::uint8_t { Went, Returned, Appeared };

  Kind kind{};
  Part part;
  bool with_switch = false;  // a cable whose switch went, returned or appeared in the same sweep
};

class Inventory {
 public:
  // What differs from the sweep before, switches first. Nothing for the first sweep.
  std::vector<Happening> observe(const Fabric& fabric);
  // Adds, as missing, the cables of an earlier fabric whose ports are free.
  void recall(const Fabric& earlier);

  // The missing switches, then the missing cables between switches that are there.
  std::vector<Part> down() const;
  // Stops missing a part that down() gave.
  void forget(const Part& part);
  // With all that is missing. Only kinds, GUIDs, names and cables are filled in.
  Fabric as_fabric() const;

 private:
  struct Socket {
    std::optional<Place> peer;
    std::uint64_t last_sweep = 0;  // that found the cable
  };
  struct Known {
    NodeKind kind{};
    std::string name;
    IdVector<PortNumber, Socket> ports;
    std::uint64_t last_sweep = 0;
    bool is_back = false;  // in that sweep, or new in it

    bool is_switch() const { return kind == NodeKind::Switch; }
  };

  Known& enter(const Node& node);
  Socket& socket(Place place) { return nodes_.at(place.node).ports.at(raw(place.port)); }
  Part part_at(Place place) const;
  bool is_there(const Known& node) const { return node.last_sweep == sweep_; }
  Happening cable_happening(Happening::Kind kind, Place end) const;
  void find_nodes(const Fabric& fabric, std::vector<Happening>& news);
  void find_cables(const Fabric& fabric, std::vector<Happening>& news);
  void find_losses(std::vector<Happening>& news) const;
  void plug(Place a, Place b);
  void unplug(Place end);
  void drop_unattached();

  std::unordered_map<Guid, Known> nodes_;
  std::uint64_t sweep_ = 1;  // so that 0 is before the sweep before the first
  bool unplugged_ = false;   // since drop_unattached()
};

}  // namespace osmlash
