// A switch or a cable, named so that it means the same from one sweep to the next.
#pragma once

#include <optional>
#include <string>

#include "fabric/switch_graph.h"

namespace osmlash {

// A port, or with port 0 a whole node.
struct Place {
  Guid node{};
  PortNumber port{};
  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Part {
  struct End {
    Place place;
    std::string name;  // anybody's text
    bool is_switch = true;
  };
  End near;
  std::optional<End> far;  // none for a node, and for a port whose cable was never seen

  bool is_cable() const { return near.place.port != PortNumber{0}; }
  bool is_at_host() const { return !near.is_switch || (far && !far->is_switch); }
  bool has_end(Place place) const { return near.place == place || (far && far->place == place); }
  // Whether it is at that port, or for a whole node, at any of its ports.
  bool touches(Place place) const;
};

Place place_of(const Fabric& fabric, PortRef at);
Part part_at(const Fabric& fabric, PortRef at);
// The switch, or a switch's end of the cable, if the graph has that.
std::optional<PortRef> switch_port_of(const SwitchGraph& graph, const Part& part);

// Such as: cable "leaf1" port 3 to "spine2" port 9 (0x..., 0x...). Names alone may be shared.
std::string describe(const Part& part);

}  // namespace osmlash
