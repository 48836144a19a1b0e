// OpenSM's SL2VL dump, and the two files from which ibdmchk learns of SLs and VLs, which ibdiagnet
// writes too.
//
//   opensm-sl2vl.dump   Switch 0x0002c90300001000, base LID 3, "name"
//                       IN OUT : sixteen VLs
//   ibdmchk.slvl        0x0002c90300001000 IN OUT and eight bytes of two VLs each
//   ibdmchk.psl         0x0002c90300002000 DESTINATION-LID SL
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "fabric/io/dump_formats.h"

namespace osmlash::dump {
namespace {

// Their SLs take a byte for each pair.
constexpr std::size_t max_lids_with_path_sls = 16384;

using Row = IdVector<PortNumber, Sl2Vl>;

void require_every_switch(const Lines& lines, const IdVector<SwitchId, SwitchSl2Vl>& switches,
                          const SwitchGraph& graph) {
  for (const SwitchId id : switches.ids()) {
    if (!switches[id].rows.empty()) continue;
    throw lines.error(std::max<std::size_t>(1, lines.number()),
                      fmt::format("switch {:#018x} has no tables: the file is cut short or is "
                                  "from another sweep than the cabling",
                                  raw(graph.switches[id].guid)));
  }
}

Sl2Vl take_packed_table(const Lines& lines, Scanner& line) {
  Sl2Vl table;
  for (unsigned sl = 0; sl < sl_count; sl += 2) {
    const std::uint64_t byte = lines.expect(line.hex(), "a pair of VLs", 255);
    table.set(static_cast<Sl>(sl), static_cast<Vl>(byte >> 4U));
    table.set(static_cast<Sl>(sl + 1), static_cast<Vl>(byte & 15U));
  }
  return table;
}

std::string packed_table(Sl2Vl table) {
  std::string text;
  for (const Sl sl : IdRange<Sl>(0, sl_count)) {
    text += fmt::format("{}{:x}", raw(sl) % 2 == 0 ? " 0x" : "", raw(table[sl]));
  }
  return text + '\n';
}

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
    require_every_switch(lines_, switches, dumps_.graph);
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

bool read_ibdmchk_sl2vl(Lines lines, RoutingDumps& dumps) {
  const GuidIndex index(dumps.fabric, "the cabling");
  IdVector<SwitchId, SwitchSl2Vl> switches(dumps.graph.switches.size());
  SwitchId current = no_switch;
  std::vector<Row> rows;
  const auto turn_to = [&](SwitchId next) {
    for (const Row& row : rows) append_in_port(switches[current], row);
    current = next;
    if (next == no_switch) return;
    const std::size_t ports = dumps.graph.switches[next].link_at.size();
    rows.assign(ports, Row(ports));
    const SwitchSl2Vl so_far = std::exchange(switches[next], {});
    for (const PortNumber in : so_far.row_of.ids()) rows[raw(in)] = so_far.rows[so_far.row_of[in]];
  };
  while (auto line = lines.next()) {
    if (!line->take("0x")) continue;
    const NodeId node = index.node(lines, line->hex());
    const SwitchId sw = dumps.graph.switch_of[node];
    const std::size_t highest = dumps.fabric.nodes[node].ports.size() - 1;
    const std::size_t in = lines.expect(line->decimal(), "the in-port", highest);
    const auto out =
        static_cast<PortNumber>(lines.expect(line->decimal(), "the out-port", highest));
    const Sl2Vl table = take_packed_table(lines, *line);
    if (sw == no_switch) {
      dumps.tables.sl2vl.hosts[{node, out}] = table;
      continue;
    }
    if (sw != current) turn_to(sw);
    rows[in][out] = table;
  }
  if (current == no_switch) return false;
  turn_to(no_switch);
  require_every_switch(lines, switches, dumps.graph);
  dumps.tables.sl2vl.switches = std::move(switches);
  return true;
}

void read_ibdmchk_path_sls(Lines lines, RoutingDumps& dumps) {
  const GuidIndex index(dumps.fabric, "the cabling");
  // Each LID is a group of its own, but only once an SL other than 0 calls for groups.
  PathSls& sls = dumps.tables.path_sls;
  IdVector<NodeId, std::vector<Lid>> lids_of(dumps.fabric.nodes.size());
  IdVector<Lid, std::uint16_t> group_of(dumps.graph.lid_limit);
  std::uint16_t groups = 0;
  for (const Endpoint& end : dumps.graph.endpoints) {
    for (const Lid lid : end.lids()) {
      lids_of[end.port.node].push_back(lid);
      group_of[lid] = ++groups;
    }
  }
  std::vector<bool> is_source(lids_of.size());
  while (auto line = lines.next()) {
    if (!line->take("0x")) continue;
    const NodeId source = index.node(lines, line->hex());
    const auto lid =
        static_cast<Lid>(lines.expect(line->decimal(), "the LID", limits::max_unicast_lid));
    const auto sl = static_cast<Sl>(lines.expect(line->decimal(), "the SL", sl_count - 1));
    is_source[raw(source)] = true;
    if (sl == Sl{0} || raw(lid) >= group_of.size() || group_of[lid] == 0) continue;
    if (sls.group_of.empty()) {
      const std::size_t count =
          lines.expect(groups, "the number of LIDs", max_lids_with_path_sls) + 1;
      sls = {group_of, count, std::vector<Sl>(count * count)};
    }
    for (const Lid from : lids_of[source]) {
      sls.by_groups[sls.group(lid) * sls.group_count + sls.group(from)] = sl;
    }
  }
  const auto unlisted = std::ranges::count_if(dumps.graph.endpoints, [&](const Endpoint& end) {
    return end.is_host() && !is_source[raw(end.port.node)];
  });
  if (unlisted == 0) return;
  dumps.not_checked.push_back(fmt::format(
      "The file of path SLs lacks {} of the hosts, whose paths are taken to be on SL 0.",
      unlisted));
}

void write_ibdmchk_sl2vl(std::ostream& out, const Routing& routing) {
  const auto& tables = routing.tables.sl2vl.switches;
  std::map<Sl2Vl, std::string> packed;
  for (const SwitchId id : routing.graph.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    const Switch& sw = routing.graph.switches[id];
    for (const PortNumber in : sw.link_at.ids()) {
      const std::string start = fmt::format("{:#018x} {} ", raw(sw.guid), raw(in));
      for (const PortNumber to : sw.link_at.ids()) {
        if (!routing.fabric.port({sw.node, to}).peer) continue;
        const Sl2Vl table = tables.empty() ? Sl2Vl{} : tables[id].at(in, to);
        std::string& bytes = packed[table];
        if (bytes.empty()) bytes = packed_table(table);
        out << start << unsigned{raw(to)} << bytes;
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
