// Works out few packets that bring a switch's SL2VL tables to what is wanted.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "fabric/tables.h"

namespace osmlash {

// One Set(SLtoVLMappingTable). A port that is absent stands for all ports.
struct Sl2VlWrite {
  std::optional<PortNumber> in;
  std::optional<PortNumber> out;
  Sl2Vl table;
  bool operator==(const Sl2VlWrite&) const = default;
};

struct SwitchPorts {
  std::vector<PortNumber> cabled;  // without port 0
  bool enhanced_port0 = false;     // only then has port 0 tables, and is it among "all ports"
  bool takes_all_ports = false;
  bool with_u_turns = false;  // also the tables from a port to itself, which no route uses
};

using TableAt = std::function<Sl2Vl(PortNumber in, PortNumber out)>;

// Every write gives each pair of cabled ports that it covers the table that is wanted there. So
// whichever of them arrive, in whatever order, a pair has its old table or its new one.
std::vector<Sl2VlWrite> sl2vl_writes(const SwitchPorts& ports, const TableAt& wanted,
                                     const TableAt& present);

}  // namespace osmlash
