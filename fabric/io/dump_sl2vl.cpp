// OpenSM's SL2VL dump, and the two files from which ibdmchk learns of SLs and VLs.
//
//   opensm-sl2vl.dump   Switch 0x0002c90300001000, base LID 3, "name"
//                       IN OUT : sixteen VLs
//   ibdmchk.slvl        0x0002c90300001000 IN OUT and eight bytes of two VLs each
//   ibdmchk.psl         0x0002c90300002000 DESTINATION-LID SL
#include <fmt/core.h>

#include <algorithm>

#include "fabric/io/dump_formats.h"

namespace osmlash::dump {
namespace {

using Row = IdVector<PortNumber, Sl2Vl>;

class Sl2VlReader {
 public:
  Sl2VlReader(Lines& lines, RoutingDumps& dumps)
      : lines_(lines), dumps_(dumps), index_(dumps.fabric) {}

  void read() {
    auto& switches = dumps_.tables.sl2vl.switches;
    switches.resize(dumps_.graph.switches.size());
    while (auto line = lines_.next()) {
      if (const auto in = line->decimal()) {
        read_table(*in, *line);
      } else if (!line->take("#") && line->until(" 0x")) {
        start_port(Guid{lines_.expect(line->hex(), "the GUID")});
      }
    }
    finish_switch();
    for (const SwitchId id : switches.ids()) {
      if (!switches[id].rows.empty()) continue;
      throw lines_.error(std::max<std::size_t>(1, lines_.number()),
                         fmt::format("switch {:#018x} has no tables: the file is cut short or is "
                                     "from another sweep than {}",
                                     raw(dumps_.graph.switches[id].guid), subnet_file));
    }
  }

 private:
  void start_port(Guid guid) {
    finish_switch();
    port_ = index_.end_port(guid);
    if (!port_ || port_->port != PortNumber{0}) return;
    const std::size_t ports = dumps_.fabric.nodes[port_->node].ports.size();
    rows_.assign(ports, Row(ports));
  }

  void read_table(std::uint64_t in, Scanner& line) {
    const std::size_t highest = rows_.empty() ? 255 : rows_.size() - 1;
    lines_.expect(in, "the in-port", highest);
    const std::size_t out = lines_.expect(line.decimal(), "the out-port", highest);
    line.take(":");
    Sl2Vl table;
    for (const Sl sl : IdRange<Sl>(0, sl_count)) {
      table.set(sl, static_cast<Vl>(lines_.expect(line.decimal(), "a VL", 15)));
    }
    if (!rows_.empty()) {
      rows_[in].at(out) = table;
    } else if (port_) {
      dumps_.tables.sl2vl.hosts[*port_] = table;
    }
  }

  void finish_switch() {
    if (!port_ || rows_.empty()) return;
    SwitchSl2Vl sl2vl;
    for (const Row& row : rows_) append_in_port(sl2vl, row);
    dumps_.tables.sl2vl.switches[dumps_.graph.switch_of[port_->node]] = std::move(sl2vl);
    rows_.clear();
  }

  Lines& lines_;
  RoutingDumps& dumps_;
  GuidIndex index_;
  std::optional<PortRef> port_;  // none for a port that the cabling does not list
  std::vector<Row> rows_;        // by in-port, while port_ is a switch's
};

}  // namespace

void append_in_port(SwitchSl2Vl& sl2vl, const Row& row) {
  const auto known = std::ranges::find(sl2vl.rows, row);
  sl2vl.row_of.push_back(static_cast<std::uint8_t>(known - sl2vl.rows.begin()));
  if (known == sl2vl.rows.end()) sl2vl.rows.push_back(row);
}

void read_sl2vl(Lines lines, RoutingDumps& dumps) { Sl2VlReader(lines, dumps).read(); }

void write_ibdmchk_sl2vl(std::ostream& out, const Routing& routing) {
  const auto& tables = routing.tables.sl2vl.switches;
  for (const SwitchId id : routing.graph.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    const Switch& sw = routing.graph.switches[id];
    for (const PortNumber in : sw.link_at.ids()) {
      for (const PortNumber to : sw.link_at.ids()) {
        if (!routing.fabric.port({sw.node, to}).peer) continue;
        const Sl2Vl table = tables.empty() ? Sl2Vl{} : tables[id].at(in, to);
        std::string line = fmt::format("{:#018x} {} {}", raw(sw.guid), raw(in), raw(to));
        for (const Sl sl : IdRange<Sl>(0, sl_count)) {
          line += fmt::format("{}{:x}", raw(sl) % 2 == 0 ? " 0x" : "", raw(table[sl]));
        }
        out << line << '\n';
      }
    }
  }
}

// The format has one SL per node and destination, so a node's last port speaks for all of them.
void write_ibdmchk_path_sls(std::ostream& out, const Routing& routing) {
  for (const Endpoint& source : routing.graph.endpoints) {
    if (!routing.is_listed(source.at)) continue;
    const std::uint64_t guid = raw(routing.fabric.nodes[source.port.node].guid);
    for (const Endpoint& destination : routing.graph.endpoints) {
      for (const Lid lid : destination.lids()) {
        out << fmt::format("{:#018x} {} {}\n", guid, raw(lid),
                           raw(routing.tables.path_sls.at(source.base_lid, lid)));
      }
    }
  }
}

}  // namespace osmlash::dump
