// osmlash-lanes.dump, whose records docs/files.md describes.
#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "fabric/io/dump_formats.h"

namespace osmlash::dump {
namespace {

constexpr unsigned format_version = 1;
constexpr std::string_view hex_digits = "0123456789abcdef";

// Tells one routing from another, so that a file left from an earlier run is not believed. It is
// stored, so it must stay the same in later releases.
std::uint64_t fingerprint_of(const Routing& routing) {
  std::uint64_t hash = 0;
  for (const SwitchId sw : routing.graph.switches.ids()) {
    if (!routing.is_listed(sw)) continue;
    const std::size_t port_count = routing.graph.switches[sw].link_at.size();
    for (const Endpoint& end : routing.graph.endpoints) {
      const std::uint64_t port = raw(routing.tables.forwarding.at(sw, end.base_lid));
      if (port >= port_count || (!end.is_adapter() && !routing.is_listed(end.at))) continue;
      hash = hash * 1'000'003 + (port << 16U | raw(end.base_lid));
    }
  }
  return hash;
}

std::string digits_of(Sl2Vl table) {
  std::string digits;
  for (const Sl sl : IdRange<Sl>(0, sl_count)) digits += hex_digits[raw(table[sl])];
  return digits;
}

void write_ports(std::ostream& out, const Routing& routing) {
  for (const NodeId id : routing.fabric.nodes.ids()) {
    const Node& node = routing.fabric.nodes[id];
    if (!has_cable(node)) continue;
    out << fmt::format("vls {:#018x}", raw(node.guid));
    for (const Port& port : node.ports) out << ' ' << unsigned{port.data_vls};
    out << '\n';
  }
  for (const auto& [at, table] : routing.tables.sl2vl.hosts) {
    if (!routing.fabric.port(at).peer) continue;
    out << fmt::format("host {:#018x} {} {}\n", raw(routing.fabric.nodes[at.node].guid),
                       raw(at.port), digits_of(table));
  }
}

void write_switches(std::ostream& out, const Routing& routing) {
  for (const SwitchId id : routing.tables.sl2vl.switches.ids()) {
    if (!routing.is_listed(id)) continue;
    const Switch& sw = routing.graph.switches[id];
    const SwitchSl2Vl& sl2vl = routing.tables.sl2vl.switches[id];
    out << fmt::format("switch {:#018x}", raw(sw.guid));
    for (const PortNumber in : sw.link_at.ids()) out << ' ' << unsigned{sl2vl.row_of[in]};
    for (const auto& row : sl2vl.rows) {
      out << " :";
      for (const PortNumber to : sw.link_at.ids()) out << ' ' << digits_of(row[to]);
    }
    out << '\n';
  }
}

void write_path_sls(std::ostream& out, const PathSls& sls) {
  std::vector<std::string> members(sls.group_count);
  for (const Lid lid : sls.group_of.ids()) {
    if (sls.group(lid) != 0) members[sls.group(lid)] += fmt::format(" {}", raw(lid));
  }
  for (std::size_t group = 0; group < sls.group_count; ++group) {
    std::string digits;
    for (const Sl sl : std::span(sls.by_groups).subspan(group * sls.group_count, sls.group_count)) {
      digits += hex_digits[raw(sl) % sl_count];
    }
    out << "paths " << digits << members[group] << '\n';
  }
}

class LanesReader {
 public:
  LanesReader(Lines& lines, RoutingDumps& dumps)
      : lines_(lines), dumps_(dumps), index_(dumps.fabric) {}

  bool read() {
    while (auto line = lines_.next()) {
      const std::string_view record = line->word();
      if (record == "osmlash-lanes") {
        if (!read_heading(*line)) return false;
      } else if (started_ && record == "end") {
        finish();
        return true;
      } else if (started_) {
        read_record(record, *line);
      }
    }
    throw lines_.error(std::max<std::size_t>(1, lines_.number()), "the file is cut short");
  }

 private:
  bool read_heading(Scanner& line) {
    if (started_) throw lines_.error("the file starts a second time");
    if (lines_.expect(line.decimal(), "the format version") != format_version) {
      throw lines_.error("a later release of osmlash wrote this file");
    }
    started_ = true;
    return lines_.expect(line.hex(), "the fingerprint") ==
           fingerprint_of({dumps_.fabric, dumps_.graph, dumps_.tables});
  }

  // Records that a later release may add are skipped.
  void read_record(std::string_view record, Scanner& line) {
    if (record == "vls") {
      for (Port& port : dumps_.editable_fabric().nodes[index_.node(lines_, line.hex())].ports) {
        port.data_vls = static_cast<std::uint8_t>(
            lines_.expect(line.decimal(), "a port's VL count", limits::max_data_vls));
      }
    } else if (record == "host") {
      const NodeId node = index_.node(lines_, line.hex());
      const auto port = static_cast<PortNumber>(
          lines_.expect(line.decimal(), "the port", dumps_.fabric.nodes[node].ports.size() - 1));
      dumps_.tables.sl2vl.hosts[{node, port}] = take_table(line);
    } else if (record == "switch") {
      read_switch(line);
    } else if (record == "paths") {
      read_paths(line);
    } else if (record == "multicast") {
      const auto mlid = static_cast<Lid>(lines_.expect(line.hex(), "the MLID", UINT16_MAX));
      group_sls_[mlid] = static_cast<SlSet>(lines_.expect(line.hex(), "the SL set", UINT16_MAX));
    }
  }

  template <class Id>
  Id digit_of(char c) const {
    const std::size_t value = hex_digits.find(c);
    if (value == std::string_view::npos) throw lines_.error("expected hexadecimal digits");
    return static_cast<Id>(value);
  }

  Sl2Vl take_table(Scanner& line) const {
    const std::string_view digits = line.word();
    if (digits.size() != sl_count) throw lines_.error("expected a table of sixteen VLs");
    Sl2Vl table;
    for (const Sl sl : IdRange<Sl>(0, sl_count)) table.set(sl, digit_of<Vl>(digits[raw(sl)]));
    return table;
  }

  void read_switch(Scanner& line) {
    const SwitchId id = dumps_.graph.switch_of[index_.switch_node(lines_, line.hex())];
    const std::size_t ports = dumps_.graph.switches[id].link_at.size();
    SwitchSl2Vl sl2vl;
    while (sl2vl.row_of.size() < ports) {
      sl2vl.row_of.push_back(
          static_cast<std::uint8_t>(lines_.expect(line.decimal(), "a row", 255)));
    }
    while (sl2vl.rows.size() <= 255 && line.take(":")) {
      for (Sl2Vl& table : sl2vl.rows.emplace_back(ports)) table = take_table(line);
    }
    if (std::ranges::max(sl2vl.row_of) >= sl2vl.rows.size()) throw lines_.error("a row is missing");
    dumps_.tables.sl2vl.switches.resize(dumps_.graph.switches.size());
    dumps_.tables.sl2vl.switches[id] = std::move(sl2vl);
  }

  void read_paths(Scanner& line) {
    const std::string_view digits = line.word();
    if (groups_read_ == 0) {
      sls_.group_count = lines_.expect(digits.size(), "the number of groups", UINT16_MAX);
      sls_.by_groups.clear();
    }
    if (digits.size() != sls_.group_count || groups_read_ == sls_.group_count) {
      throw lines_.error("expected one SL, and one line, for each group");
    }
    for (const char c : digits) sls_.by_groups.push_back(digit_of<Sl>(c));
    while (!line.rest().empty()) {
      const std::size_t lid = lines_.expect(line.decimal(), "a LID", limits::max_unicast_lid);
      if (sls_.group_of.size() <= lid) sls_.group_of.resize(lid + 1);
      sls_.group_of.at(lid) = static_cast<std::uint16_t>(groups_read_);
    }
    ++groups_read_;
  }

  void finish() {
    if (groups_read_ != sls_.group_count) throw lines_.error("path SLs are missing");
    const auto& switches = dumps_.tables.sl2vl.switches;
    if (std::ranges::any_of(switches, [](const SwitchSl2Vl& sw) { return sw.rows.empty(); })) {
      throw lines_.error("some switch's SL2VL tables are missing");
    }
    dumps_.tables.path_sls = std::move(sls_);
    dumps_.renew_graph();  // its links hold VL counts too
    set_group_sls();
  }

  void set_group_sls() {
    if (dumps_.has_multicast && dumps_.tables.multicast.empty() && !group_sls_.empty()) {
      dumps_.not_checked.push_back(fmt::format(
          "Multicast is not checked: {} is empty. Either no group has members yet, or OpenSM was "
          "rewriting the file.",
          mcfdbs_file));
    }
    std::size_t newer = 0;
    for (MulticastTree& tree : dumps_.tables.multicast) {
      const auto found = group_sls_.find(tree.mlid);
      if (found == group_sls_.end()) {
        ++newer;
      } else {
        tree.sls = found->second;
      }
    }
    if (newer == 0) return;
    dumps_.not_checked.push_back(fmt::format(
        "Multicast groups made since the last sweep ({}) are taken to be on SL 0.", newer));
  }

  Lines& lines_;
  RoutingDumps& dumps_;
  GuidIndex index_;
  bool started_ = false;
  PathSls sls_;
  std::size_t groups_read_ = 0;
  std::map<Lid, SlSet> group_sls_;
};

}  // namespace

bool read_lanes(Lines lines, RoutingDumps& dumps) { return LanesReader(lines, dumps).read(); }

void write_lanes(std::ostream& out, const Routing& routing) {
  out << fmt::format("osmlash-lanes {} {:#018x}\n", format_version, fingerprint_of(routing));
  write_ports(out, routing);
  write_switches(out, routing);
  write_path_sls(out, routing.tables.path_sls);
  for (const MulticastTree& tree : routing.tables.multicast) {
    out << fmt::format("multicast {:#06x} {:#06x}\n", raw(tree.mlid), tree.sls);
  }
  out << "end\n";
}

}  // namespace osmlash::dump
