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

std::vector<Cell> cells_of(const SwitchPorts& ports, const TableAt& wanted,
                           const TableAt& present) {
  std::vector<PortNumber> used = ports.cabled;
  used.push_back(PortNumber{0});
  std::vector<Cell> cells;
  for (const PortNumber in : used) {
    for (const PortNumber out : used) {
      const bool to_management = out == PortNumber{0};
      if (to_management && !ports.enhanced_port0) continue;
      if (in == out && (to_management || !ports.with_u_turns)) continue;
      const Sl2Vl table = wanted(in, out);
      cells.push_back({in, out, table, table == present(in, out)});
    }
  }
  return cells;
}

// Adds the write if these cells all want one table, and it sets several of them right.
void try_wide(Sl2VlWrite write, const std::vector<Cell*>& covered,
              std::vector<Sl2VlWrite>& writes) {
  if (std::ranges::count(covered, false, &Cell::right) < 2) return;
  write.table = covered.front()->wanted;
  if (std::ranges::any_of(covered, [&](Cell* cell) { return cell->wanted != write.table; })) return;
  for (Cell* cell : covered) cell->right = true;
  writes.push_back(write);
}

std::vector<Sl2VlWrite> wide_writes(const SwitchPorts& ports, std::vector<Cell>& cells) {
  std::vector<Cell*> all;
  std::map<PortNumber, std::vector<Cell*>> rows;
  std::map<PortNumber, std::vector<Cell*>> columns;
  for (Cell& cell : cells) {
    rows[cell.in].push_back(&cell);
    if (cell.in == PortNumber{0} && !ports.enhanced_port0) continue;
    all.push_back(&cell);
    columns[cell.out].push_back(&cell);
  }
  std::vector<Sl2VlWrite> writes;
  try_wide({}, all, writes);
  for (const auto& [in, row] : rows) try_wide({in, {}, {}}, row, writes);
  for (const auto& [out, column] : columns) try_wide({{}, out, {}}, column, writes);
  return writes;
}

}  // namespace

std::vector<Sl2VlWrite> sl2vl_writes(const SwitchPorts& ports, const TableAt& wanted,
                                     const TableAt& present) {
  std::vector<Cell> cells = cells_of(ports, wanted, present);
  std::vector<Sl2VlWrite> writes;
  if (ports.takes_all_ports) writes = wide_writes(ports, cells);
  for (const Cell& cell : cells) {
    if (!cell.right) writes.push_back({cell.in, cell.out, cell.wanted});
  }
  return writes;
}

}  // namespace osmlash
