// Finds cables that are not where they belong, by comparing each with its peers or with a plan.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

struct CablingFinding {
  enum class Kind : std::uint8_t {
    WrongRail,
    FewerUplinks,
    UnevenUplinks,
    SkippedLevel,
    SameLevel,
    OtherPod,
    // Against a plan:
    Missing,
    Miswired,
    Slower,
    Unplanned,
  };

  Kind kind{};
  // In the fabric, not the plan. Port 0 stands for a switch. Empty if the fabric has none of them.
  std::vector<PortRef> ports;
  // A sentence each, free of control characters.
  std::string what;
  std::string cost;
  bool is_harmless = false;  // it costs no bandwidth, with the hosts that are there

  bool operator==(const CablingFinding&) const = default;
};

// Such as "wrong_rail".
std::string_view name_of(CablingFinding::Kind kind);

// Takes milliseconds. Uplinks and levels are judged only in a tree. The harmless findings are last.
std::vector<CablingFinding> check_cabling(const Fabric& fabric, const SwitchGraph& graph);

// A planned node is found by its name, else by its GUID, else by where it is plugged in. Routers
// and aggregation nodes are left out.
std::vector<CablingFinding> compare_with_plan(const Fabric& fabric, const Fabric& plan);

}  // namespace osmlash
