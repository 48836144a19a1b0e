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
//   ibdiagnet2.fdbs    the same, with "PLFT_NUM: 0" above each of a switch's private tables
//   ibdiagnet2.far     Switch 0x0002c90300001000
//                      LFT Definition:
//                      0x0004  1  Free  7
//   opensm.mcfdbs      Switch 0x0002c90300001000
//                      0xC000 : 0x001  0x00A
#include <fmt/core.h>

#include <algorithm>
#include <set>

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
  std::set<NodeId> with_private_tables;  // beside the first
  std::set<NodeId> adaptive;
};

// The state of a LID in ibdiagnet2.far follows its static port.
bool is_adaptive_state(Scanner state) {
  return state.take("Free") || state.take("Bound") || state.take("HBF");
}

class SwitchTablesReader {
 public:
  SwitchTablesReader(Lines& lines, const GuidIndex& index) : lines_(lines), index_(index) {}

  SwitchTables read() && {
    while (auto line = lines_.next()) {
      if (!line->take("0x")) {
        read_heading(*line);
      } else if (!skips_entries_) {
        read_entry(*line);
      } else if (private_number_ > 0 && !line->until("UNREACHABLE")) {
        tables_.with_private_tables.insert(switch_);
      }
    }
    if (awaits_last_line_) throw lines_.error("the file is cut short in a switch's table");
    return std::move(tables_);
  }

 private:
  void start_switch(std::optional<std::uint64_t> guid) {
    switch_ = index_.switch_node(lines_, guid);
    table_ = &tables_.by_switch[switch_];
    table_->reserve(longest_);
    private_number_ = 0;
    skips_entries_ = false;
  }

  void start_private_table(std::uint64_t number) {
    private_number_ = number;
    skips_entries_ = number > 0;
  }

  void read_heading(Scanner line) {
    if (line.take("Unicast lids")) {
      if (awaits_last_line_) throw lines_.error("the table before this one is cut short");
      if (line.until("-")) tables_.stated_top = line.number().value_or(0);
      start_switch(line.until("guid") ? line.hex() : std::nullopt);
      awaits_last_line_ = true;
    } else if (line.take("Multicast mlids")) {
      skips_entries_ = true;
    } else if (line.take("PLFT_NUM")) {
      line.take(":");
      start_private_table(lines_.expect(line.decimal(), "the number of the private table"));
    } else if (line.take("LFT Definition")) {
      if (table_ != nullptr && !table_->empty() && private_number_ == 0) start_private_table(1);
    } else if (line.take("Switch 0x") || line.until("dump_ucast_routes: Switch ")) {
      start_switch(line.hex());
    } else if (line.until("lids dumped")) {
      awaits_last_line_ = false;
    }
  }

  void read_entry(Scanner line) {
    if (table_ == nullptr) throw lines_.error("an entry comes before any switch");
    const std::size_t lid = lines_.expect(line.hex(), "the LID", limits::max_unicast_lid);
    line.take(":");
    if (line.take("UNREACHABLE")) return;
    const auto port = static_cast<PortNumber>(lines_.expect(line.decimal(), "the port", 255));
    if (lines_.is_unfinished() && line.rest().empty()) {
      throw lines_.error("the file is cut short in this line");
    }
    if (port == no_port || line.take("# unknown node")) return;
    if (is_adaptive_state(line)) tables_.adaptive.insert(switch_);
    if (table_->size() <= lid) table_->resize(lid + 1, no_port);
    longest_ = std::max(longest_, table_->size());
    PortNumber& entry = table_->at(lid);
    if (entry != no_port && entry != port) {
      throw lines_.error(fmt::format(
          "this switch already has another port for LID {}; are two dumps in one file?", lid));
    }
    entry = port;
    if (!tables_.is_routed[lid] && line.until("portguid")) {
      if (const auto guid = line.hex()) tables_.stated_owners[static_cast<Lid>(lid)] = Guid{*guid};
    }
    tables_.is_routed[lid] = true;
  }

  Lines& lines_;
  const GuidIndex& index_;
  SwitchTables tables_;
  NodeId switch_{};
  IdVector<Lid, PortNumber>* table_ = nullptr;
  std::size_t longest_ = 0;
  std::uint64_t private_number_ = 0;
  bool skips_entries_ = false;
  bool awaits_last_line_ = false;
};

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
  dumps.has_private_tables = !tables.with_private_tables.empty();
  if (dumps.has_private_tables) {
    dumps.not_checked.push_back(fmt::format(
        "Private forwarding tables other than table 0 are not checked; {} of {} switches have "
        "them. "
        "Every packet is taken to follow table 0, though a switch picks one by port and SL.",
        tables.with_private_tables.size(), dumps.graph.switches.size()));
  }
  dumps.note_adaptive_routing(tables.adaptive.size());
  constexpr std::size_t block_size = 64;
  const std::size_t top = tables.stated_top;
  if (top > 0 && top % block_size == 0 && top < dumps.graph.lid_limit && !tables.is_routed[top]) {
    dumps.not_checked.push_back(
        fmt::format("No table lists LID {}, so its routes count as lost. dump_fts and ibroute can "
                    "leave out the highest LID if it is a multiple of {}.",
                    top, block_size));
  }
}

// OpenSM and ibdiagnet rewrite the cabling each time, but the tables only when they are asked to.
void note_old_tables(const TextStream& file, const Cabling& cabling, RoutingDumps& dumps) {
  const auto written = file.last_written();
  const std::chrono::seconds longest_gap(limits::max_dump_age_gap_seconds);
  if (!cabling.last_written || !written || *cabling.last_written - *written <= longest_gap) return;
  dumps.not_checked.push_back(
      fmt::format("The tables in force may not be the ones checked: {} is much older than {}.",
                  file.name(), cabling.file));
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

// A LID's line is the same for every switch, but for the three digits of the port.
class EntryWriter {
 public:
  template <class Format>
  EntryWriter(const Routing& routing, std::size_t port_column, Format format)
      : routing_(routing), port_column_(port_column), lines_(routing.graph.lid_limit) {
    for (const Endpoint& end : routing.graph.endpoints) {
      for (const Lid lid : end.lids()) lines_[lid] = format(raw(lid), end);
    }
  }

  // The switch's usable entries, lowest LID first.
  void write(std::ostream& out, SwitchId sw) {
    text_.clear();
    for (const Lid lid : lines_.ids()) {
      const unsigned port = raw(routing_.tables.forwarding.at(sw, lid));
      if (lines_[lid].empty() || port >= routing_.graph.switches[sw].link_at.size()) continue;
      std::size_t column = text_.size() + port_column_;
      text_ += lines_[lid];
      for (const unsigned digit : {port / 100, port / 10 % 10, port % 10}) {
        text_[column++] = static_cast<char>('0' + digit);
      }
    }
    out << text_;
  }

 private:
  const Routing& routing_;
  std::size_t port_column_;
  IdVector<Lid, std::string> lines_;
  std::string text_;
};

}  // namespace

void read_forwarding(TextStream& file, const Cabling& cabling, RoutingDumps& dumps) {
  Lines lines(file);
  if (dumps.graph.switches.size() > limits::max_switches) {
    throw lines.error(1, fmt::format("the limit is {} switches", limits::max_switches));
  }
  const GuidIndex index(dumps.fabric, cabling.file);
  const SwitchTables tables = SwitchTablesReader(lines, index).read();
  if (tables.by_switch.empty() && !dumps.graph.switches.empty()) {
    throw lines.error(
        1, "no switch has a table; expected the output of dump_fts or ibroute, or OpenSM's dump");
  }
  if (!cabling.states_lmc) infer_lmc(dumps.editable_fabric(), tables.is_routed);
  dumps.renew_graph();
  note_doubts(tables, index, cabling, dumps);
  note_old_tables(file, cabling, dumps);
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

std::size_t count_adaptive_tables(Lines lines) {
  std::size_t count = 0;
  bool is_counted = false;
  while (auto line = lines.next()) {
    if (line->take("0x")) {
      if (is_counted || !line->hex() || !line->decimal() || !is_adaptive_state(*line)) continue;
      ++count;
      is_counted = true;
    } else if (line->until("Switch")) {
      is_counted = false;
    }
  }
  return count;
}

// With the port GUID, OpenSM can load the entry even if it gave that port another LID.
void write_lfts(std::ostream& out, const Routing& routing) {
  const std::size_t top = routing.graph.lid_limit - 1;
  EntryWriter entries(routing, 7, [&](unsigned lid, const Endpoint& owner) {
    return fmt::format("{:#06x} PPP # portguid {:#018x}:\n", lid,
                       raw(routing.fabric.port(owner.port).guid));
  });
  for (const SwitchId id : routing.graph.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    const Node& node = routing.fabric.nodes[routing.graph.switches[id].node];
    out << fmt::format("Unicast lids [0-{}] of switch Lid {} guid {:#018x} ('{}'):\n", top,
                       raw(node.ports.front().lid), raw(node.guid), printable(node.name));
    entries.write(out, id);
    out << top << " lids dumped\n";
  }
}

void write_fdbs(std::ostream& out, const Routing& routing) {
  EntryWriter entries(routing, 9, [](unsigned lid, const Endpoint& /*owner*/) {
    return fmt::format("0x{:04X} : PPP  : HOPS UNKNOWN\n", lid);
  });
  for (const SwitchId id : routing.graph.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    out << fmt::format("dump_ucast_routes: Switch {:#018x}\nLID    : Port : Hops : Optimal\n",
                       raw(routing.graph.switches[id].guid));
    entries.write(out, id);
  }
}

void read_mcfdbs(Lines lines, const Cabling& cabling, RoutingDumps& dumps) {
  const GuidIndex index(dumps.fabric, cabling.file);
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
