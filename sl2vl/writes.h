// Works out the fewest packets that bring a switch's SL2VL tables to what is wanted.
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
};

using TableAt = std::function<Sl2Vl(PortNumber in, PortNumber out)>;

// The writes may arrive in any order, and none spoils a table that is right. A write to many ports
// may leave some of them wrong, so call this again with the results until it returns nothing.
std::vector<Sl2VlWrite> next_writes(const SwitchPorts& ports, const TableAt& wanted,
                                    const TableAt& present);

// The most calls of next_writes that return anything, if no write is lost.
inline constexpr unsigned write_rounds = 4;

}  // namespace osmlash
