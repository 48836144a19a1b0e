#include "verify/schedule/table_mixes.h"

#include "fabric/components.h"
#include "verify/sl2vl_rows.h"

namespace osmlash::verify {
namespace {

// The rows of one in-port, before and after.
using RowPair = std::pair<unsigned, unsigned>;

// Appends a table for one out-port to each row. Returns whether it is worse than before.
bool mix_port(std::span<const std::pair<Sl2Vl, Sl2Vl>> tables, unsigned data_vls,
              SwitchSl2Vl& mixed) {
  const auto passes = [&](Vl vl) { return vl != drop_vl && raw(vl) < data_vls; };
  const IdRange<Sl> sls(0, sl_count);
  Components<Vl> joined(16);
  for (const auto& [before, after] : tables) {
    for (const Sl sl : sls) {
      if (passes(before[sl]) && passes(after[sl])) joined.join(after[sl], before[sl]);
    }
  }
  bool is_worse = false;
  std::array<std::uint16_t, 16> old_vls{};
  for (std::size_t row = 0; row < tables.size(); ++row) {
    const auto& [before, after] = tables[row];
    Sl2Vl& table = mixed.rows[row].emplace_back();
    for (const Sl sl : sls) {
      if (passes(before[sl])) {
        table.set(sl, joined.leader(before[sl]));
        is_worse |= !std::has_single_bit(old_vls[raw(table[sl])] |= bit_of(before[sl]));
      } else {
        table.set(sl, passes(after[sl]) ? joined.leader(after[sl]) : drop_vl);
        is_worse |= passes(after[sl]);
      }
    }
  }
  return is_worse;
}

}  // namespace

void assume_worst_sl2vl(const SwitchGraph& graph, SwitchId sw, Sl2VlTables& tables) {
  if (tables.switches.empty()) return;
  const std::size_t ports = graph.switches[sw].link_at.size();
  tables.switches[sw] = {IdVector<PortNumber, std::uint8_t>(ports),
                         {IdVector<PortNumber, Sl2Vl>(ports)}};
}

std::optional<Sl2VlTables> mix_sl2vl(const Fabric& fabric, const SwitchGraph& graph,
                                     const Sl2VlTables& before, const Sl2VlTables& after,
                                     std::span<const LinkId> inactive) {
  if (before.switches.empty()) return std::nullopt;
  IdVector<LinkId, std::uint8_t> is_inactive(graph.links.size());
  for (const LinkId link : inactive) is_inactive[link] = 1;
  Sl2VlTables mix;
  bool is_worse = false;
  std::vector<std::pair<Sl2Vl, Sl2Vl>> tables;
  for (const SwitchId sw : graph.switches.ids()) {
    const auto& ports = fabric.nodes[graph.switches[sw].node].ports;
    const auto carries = [&](PortNumber port) {
      const LinkId link = graph.link_at(sw, port);
      return link != no_link ? is_inactive[link] == 0 : port == PortNumber{0} || ports[port].peer;
    };
    SwitchSl2Vl& mixed = mix.switches.emplace_back();
    std::vector<RowPair> rows;
    std::vector<std::optional<PortNumber>> sole_port;  // of each row
    for (const PortNumber port : ports.ids()) {
      const PortNumber in = carries(port) ? port : PortNumber{0};
      const RowPair both{row_of(before, sw, in), row_of(after, sw, in)};
      const auto row = std::ranges::find(rows, both);
      mixed.row_of.push_back(static_cast<std::uint8_t>(row - rows.begin()));
      if (row != rows.end()) {
        sole_port[mixed.row_of.back()].reset();
      } else {
        rows.push_back(both);
        sole_port.emplace_back(port);
      }
    }
    mixed.rows.resize(rows.size());
    for (const PortNumber out : ports.ids()) {
      tables.clear();
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const Sl2Vl old = table_of(before, sw, rows[row].first, out);
        // Only a packet that circles already leaves by the port that it came in on.
        const bool is_met = sole_port[row] != out;
        tables.emplace_back(old, is_met ? table_of(after, sw, rows[row].second, out) : old);
      }
      const bool worse_here = mix_port(tables, ports[out].data_vls, mixed);
      is_worse |= worse_here && carries(out) && graph.link_at(sw, out) != no_link;
    }
  }
  return is_worse ? std::optional(std::move(mix)) : std::nullopt;
}

std::vector<MulticastTree> mix_multicast(const SwitchGraph& graph,
                                         std::span<const MulticastTree> before,
                                         std::span<const MulticastTree> after) {
  std::vector<MulticastTree> mix(before.begin(), before.end());
  mix.insert(mix.end(), after.begin(), after.end());
  for (const MulticastTree& old : before) {
    for (const MulticastTree& tree : after) {
      if ((old.sls & tree.sls) == 0) continue;
      MulticastTree& both = mix.emplace_back(old);
      both.sls &= tree.sls;
      for (const SwitchId sw : both.ports.ids()) {
        std::vector<PortNumber>& ports = both.ports[sw];
        std::ranges::copy_if(tree.ports[sw], std::back_inserter(ports),
                             [&](PortNumber port) { return graph.link_at(sw, port) != no_link; });
        std::ranges::sort(ports);
        ports.erase(std::unique(ports.begin(), ports.end()), ports.end());
      }
    }
  }
  return mix;
}

}  // namespace osmlash::verify
