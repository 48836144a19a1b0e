#include "sl2vl/writes.h"

#include <algorithm>
#include <map>

namespace osmlash {
namespace {

struct Cell {
  PortNumber in;
  PortNumber out;
  Sl2Vl wanted;
  bool right;
};

// The table that sets most of these cells right, if it does so for several and spoils none.
std::optional<Sl2Vl> common_table(const std::vector<Cell>& cells) {
  std::map<Sl2Vl, unsigned> gain;
  for (const Cell& cell : cells) gain[cell.wanted] += cell.right ? 0 : 1;
  const auto best =
      std::ranges::max_element(gain, {}, [](const auto& item) { return item.second; });
  if (best == gain.end() || best->second < 2) return std::nullopt;
  const auto spoiled = [&](const Cell& cell) { return cell.right && cell.wanted != best->first; };
  if (std::ranges::any_of(cells, spoiled)) return std::nullopt;
  return best->first;
}

// One write for each in-port, or for each out-port, where that pays.
std::vector<Sl2VlWrite> line_writes(const std::vector<Cell>& cells, PortNumber Cell::*along,
                                    std::optional<PortNumber> Sl2VlWrite::*named) {
  std::map<PortNumber, std::vector<Cell>> lines;
  for (const Cell& cell : cells) lines[cell.*along].push_back(cell);
  std::vector<Sl2VlWrite> writes;
  for (const auto& [port, line] : lines) {
    if (const auto table = common_table(line))
      writes.emplace_back(Sl2VlWrite{{}, {}, *table}).*named = port;
  }
  return writes;
}

std::vector<Sl2VlWrite> wide_writes(const SwitchPorts& ports, const std::vector<Cell>& cells) {
  std::vector<Cell> among_all_ports = cells;
  if (!ports.enhanced_port0) {
    std::erase_if(among_all_ports, [](const Cell& cell) { return cell.in == PortNumber{0}; });
  }
  if (const auto table = common_table(among_all_ports)) return {{{}, {}, *table}};
  auto writes = line_writes(cells, &Cell::in, &Sl2VlWrite::in);
  return writes.empty() ? line_writes(among_all_ports, &Cell::out, &Sl2VlWrite::out) : writes;
}

}  // namespace

std::vector<Sl2VlWrite> next_writes(const SwitchPorts& ports, const TableAt& wanted,
                                    const TableAt& present) {
  std::vector<PortNumber> used = ports.cabled;
  used.push_back(PortNumber{0});
  std::vector<Cell> cells;
  std::vector<Sl2VlWrite> singles;
  for (const PortNumber in : used) {
    for (const PortNumber out : used) {
      // No packet leaves by the port that it came in on.
      if (in == out || (out == PortNumber{0} && !ports.enhanced_port0)) continue;
      const Sl2Vl table = wanted(in, out);
      cells.push_back({in, out, table, table == present(in, out)});
      if (!cells.back().right) singles.push_back({in, out, table});
    }
  }
  if (!ports.takes_all_ports || singles.size() < 2) return singles;
  auto wide = wide_writes(ports, cells);
  return wide.empty() ? singles : wide;
}

}  // namespace osmlash
