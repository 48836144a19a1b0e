// Forwarding tables come switch by switch, in one of these forms:
//
//   opensm-lfts.dump   Unicast lids [0-9] of switch Lid 3 guid 0x0002c90300001000 ('name'):
//                      0x0004 001 # Channel Adapter portguid 0x0002c90300002001: 'name'
//                      9 lids dumped
//   ibroute, dump_fts  Unicast lids [0x0-0x9] of switch Lid 3 guid 0x0002c90300001000 (name):
//                      0x0004 001 : (Channel Adapter portguid 0x0002c90300002001: 'name')
//                      9 valid lids dumped
//   opensm.fdbs        dump_ucast_routes: Switch 0x0002c90300001000
//                      0x0004 : 001  : 01   : yes
//   opensm.mcfdbs      Switch 0x0002c90300001000
//                      0xC000 : 0x001  0x00A
#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/dump_formats.h"

namespace osmlash::dump {
namespace {

constexpr std::size_t lid_space = limits::max_unicast_lid + 1;

struct SwitchTables {
  std::map<NodeId, IdVector<Lid, PortNumber>> by_switch;
  std::vector<bool> is_routed = std::vector<bool>(lid_space);
  std::map<Lid, Guid> stated_owners;
  std::size_t stated_top = 0;
};

void read_entry(const Lines& lines, Scanner line, IdVector<Lid, PortNumber>& table,
                SwitchTables& tables) {
  const std::size_t lid = lines.expect(line.hex(), "the LID", limits::max_unicast_lid);
  line.take(":");
  if (line.take("UNREACHABLE")) return;
  const auto port = static_cast<PortNumber>(lines.expect(line.decimal(), "the port", 255));
  if (lines.is_unfinished() && line.rest().empty()) {
    throw lines.error("the file is cut short in this line");
  }
  if (port == no_port || line.take("# unknown node")) return;
  if (table.size() <= lid) table.resize(lid + 1, no_port);
  table.at(lid) = port;
  if (!tables.is_routed[lid] && line.until("portguid")) {
    if (const auto guid = line.hex()) tables.stated_owners[static_cast<Lid>(lid)] = Guid{*guid};
  }
  tables.is_routed[lid] = true;
}

SwitchTables read_switch_tables(Lines& lines, const GuidIndex& index) {
  SwitchTables tables;
  IdVector<Lid, PortNumber>* table = nullptr;
  bool awaits_last_line = false;
  bool in_multicast = false;
  while (auto line = lines.next()) {
    if (line->take("0x")) {
      if (in_multicast) continue;
      if (table == nullptr) throw lines.error("an entry comes before any switch");
      read_entry(lines, *line, *table, tables);
    } else if (line->take("Unicast lids")) {
      if (awaits_last_line) throw lines.error("the table before this one is cut short");
      if (line->until("-")) tables.stated_top = line->number().value_or(0);
      const auto guid = line->until("guid") ? line->hex() : std::nullopt;
      table = &tables.by_switch[index.switch_node(lines, guid)];
      awaits_last_line = true;
      in_multicast = false;
    } else if (line->take("Multicast mlids")) {
      in_multicast = true;
    } else if (line->until("dump_ucast_routes: Switch ")) {
      table = &tables.by_switch[index.switch_node(lines, line->hex())];
    } else if (line->until("lids dumped")) {
      awaits_last_line = false;
    }
  }
  if (awaits_last_line) throw lines.error("the file is cut short in a switch's table");
  return tables;
}

// LIDs that the tables give to a port which the fabric lacks, or has under another LID.
std::size_t count_strays(const SwitchTables& tables, const GuidIndex& index,
                         const SwitchGraph& graph) {
  std::map<Lid, Guid> strays = tables.stated_owners;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) {
      const auto stated = strays.find(lid);
      if (stated != strays.end() && index.end_port(stated->second).value_or(end.port) == end.port) {
        strays.erase(stated);
      }
    }
  }
  return strays.size();
}

// Signs that the files do not show what the switches hold.
void note_doubts(const SwitchTables& tables, const GuidIndex& index, const Cabling& cabling,
                 RoutingDumps& dumps) {
  if (const std::size_t strays = count_strays(tables, index, dumps.graph)) {
    dumps.not_checked.push_back(
        fmt::format("The tables may be from another sweep than {}, or that file is cut short: it "
                    "does not have {} of their LIDs at the same ports.",
                    cabling.file, strays));
  }
  constexpr std::size_t block_size = 64;
  const std::size_t top = tables.stated_top;
  if (top > 0 && top % block_size == 0 && top < dumps.graph.lid_limit && !tables.is_routed[top]) {
    dumps.not_checked.push_back(
        fmt::format("No table lists LID {}, so its routes count as lost. dump_fts and ibroute can "
                    "leave out the highest LID if it is a multiple of {}.",
                    top, block_size));
  }
}

// A port's block of LIDs doubles for as long as the added half is routed and is nobody else's.
void infer_lmc(Fabric& fabric, const std::vector<bool>& is_routed) {
  std::vector<Port*> owner(lid_space);
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) owner[raw(port.lid)] = &port;
  }
  for (std::size_t base = 1; base < lid_space; ++base) {
    if (owner[base] == nullptr) continue;
    for (std::size_t count = 1; count < 128 && base % (2 * count) == 0; count *= 2) {
      bool routed = false;
      bool owned = false;
      for (std::size_t lid = base + count; lid < base + 2 * count; ++lid) {
        routed = routed || is_routed[lid];
        owned = owned || owner[lid] != nullptr;
      }
      if (!routed || owned) break;
      ++owner[base]->lmc;
    }
  }
}

// Calls write(LID, port, owner) for the switch's usable entries, lowest LID first.
template <class Write>
void for_each_entry(const Routing& routing, SwitchId sw, Write write) {
  IdVector<Lid, const Endpoint*> owner(routing.graph.lid_limit);
  for (const Endpoint& end : routing.graph.endpoints) {
    for (const Lid lid : end.lids()) owner[lid] = &end;
  }
  for (const Lid lid : owner.ids()) {
    const unsigned port = raw(routing.tables.forwarding.at(sw, lid));
    if (owner[lid] != nullptr && port < routing.graph.switches[sw].link_at.size()) {
      write(raw(lid), port, *owner[lid]);
    }
  }
}

}  // namespace

void read_forwarding(Lines lines, const Cabling& cabling, RoutingDumps& dumps) {
  if (dumps.graph.switches.size() > limits::max_switches) {
    throw lines.error(1, fmt::format("the limit is {} switches", limits::max_switches));
  }
  const GuidIndex index(dumps.fabric, cabling.file);
  const SwitchTables tables = read_switch_tables(lines, index);
  if (tables.by_switch.empty() && !dumps.graph.switches.empty()) {
    throw lines.error(
        1, "no switch has a table; expected the output of dump_fts or ibroute, or OpenSM's dump");
  }
  if (!cabling.states_lmc) infer_lmc(dumps.editable_fabric(), tables.is_routed);
  dumps.renew_graph();
  note_doubts(tables, index, cabling, dumps);
  dumps.tables.forwarding = ForwardingTables(dumps.graph);
  for (const SwitchId id : dumps.graph.switches.ids()) {
    const Switch& sw = dumps.graph.switches[id];
    const auto found = tables.by_switch.find(sw.node);
    if (found == tables.by_switch.end()) {
      throw lines.error(
          std::max<std::size_t>(1, lines.number()),
          fmt::format("switch {:#018x} has no table: the file is cut short or is from another "
                      "sweep than {}",
                      raw(sw.guid), cabling.file));
    }
    for (const Lid lid : IdRange<Lid>(0, std::min(found->second.size(), dumps.graph.lid_limit))) {
      dumps.tables.forwarding.at(id, lid) = found->second[lid];
    }
  }
}

// With the port GUID, OpenSM can load the entry even if it gave that port another LID.
void write_lfts(std::ostream& out, const Routing& routing) {
  const std::size_t top = routing.graph.lid_limit - 1;
  for (const SwitchId id : routing.graph.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    const Node& node = routing.fabric.nodes[routing.graph.switches[id].node];
    out << fmt::format("Unicast lids [0-{}] of switch Lid {} guid {:#018x} ('{}'):\n", top,
                       raw(node.ports.front().lid), raw(node.guid), printable(node.name));
    for_each_entry(routing, id, [&](unsigned lid, unsigned port, const Endpoint& owner) {
      out << fmt::format("{:#06x} {:03} # portguid {:#018x}:\n", lid, port,
                         raw(routing.fabric.port(owner.port).guid));
    });
    out << top << " lids dumped\n";
  }
}

void write_fdbs(std::ostream& out, const Routing& routing) {
  for (const SwitchId id : routing.graph.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    out << fmt::format("dump_ucast_routes: Switch {:#018x}\nLID    : Port : Hops : Optimal\n",
                       raw(routing.graph.switches[id].guid));
    for_each_entry(routing, id, [&](unsigned lid, unsigned port, const Endpoint& /*owner*/) {
      out << fmt::format("0x{:04X} : {:03}  : HOPS UNKNOWN\n", lid, port);
    });
  }
}

void read_mcfdbs(Lines lines, RoutingDumps& dumps) {
  const GuidIndex index(dumps.fabric);
  std::map<Lid, MulticastTree> trees;
  SwitchId sw = no_switch;
  while (auto line = lines.next()) {
    if (line->take("Switch")) sw = dumps.graph.switch_of[index.switch_node(lines, line->hex())];
    if (!line->take("0x")) continue;
    if (sw == no_switch) throw lines.error("an entry comes before any switch");
    const auto mlid = static_cast<Lid>(lines.expect(line->hex(), "the MLID", UINT16_MAX));
    if (raw(mlid) < lid_space) throw lines.error("this is a unicast LID");
    MulticastTree& tree = trees[mlid];
    tree.mlid = mlid;
    tree.ports.resize(dumps.graph.switches.size());
    auto& ports = tree.ports[sw];
    for (line->take(":"); !line->rest().empty();) {
      const auto port = static_cast<PortNumber>(lines.expect(line->hex(), "the port", 255));
      if (std::ranges::find(ports, port) == ports.end()) ports.push_back(port);
    }
  }
  for (auto& [mlid, tree] : trees) dumps.tables.multicast.push_back(std::move(tree));
}

void write_mcfdbs(std::ostream& out, const Routing& routing) {
  for (const SwitchId id : routing.graph.switches.ids()) {
    std::string entries;
    for (const MulticastTree& tree : routing.tables.multicast) {
      if (tree.ports[id].empty()) continue;
      entries += fmt::format("0x{:04X} :", raw(tree.mlid));
      for (const PortNumber port : tree.ports[id]) entries += fmt::format(" 0x{:03X} ", raw(port));
      entries += '\n';
    }
    if (entries.empty() || !routing.is_listed(id)) continue;
    out << fmt::format("\nSwitch {:#018x}\nLID    : Out Port(s)\n{}",
                       raw(routing.graph.switches[id].guid), entries);
  }
}

}  // namespace osmlash::dump
