#include "fabric/io/dumps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/dump_formats.h"
#include "fabric/io/topology_formats.h"

namespace osmlash {
namespace {

namespace fs = std::filesystem;

bool uses_several_sls(const PathSls& sls) {
  return std::ranges::any_of(sls.by_groups, [](Sl sl) { return sl != Sl{0}; });
}

// Nothing tells how many VLs the links operate, so no VL may count as one too many.
void admit_every_vl(RoutingDumps& dumps) {
  const auto is_high = [](Sl2Vl table) {
    for (const Sl sl : IdRange<Sl>(0, sl_count)) {
      if (table[sl] != drop_vl && raw(table[sl]) >= Port{}.data_vls) return true;
    }
    return false;
  };
  bool any_high = false;
  for (const auto& [port, table] : dumps.tables.sl2vl.hosts) any_high = any_high || is_high(table);
  for (const SwitchSl2Vl& sw : dumps.tables.sl2vl.switches) {
    for (const auto& row : sw.rows) any_high = any_high || std::ranges::any_of(row, is_high);
  }
  if (!any_high) return;
  for (Node& node : dumps.editable_fabric().nodes) {
    for (Port& port : node.ports) port.data_vls = limits::max_data_vls;
  }
  dumps.renew_graph();
}

class FolderReader {
 public:
  FolderReader(const dump::Source& source, const fs::path& folder)
      : source_(source), folder_(folder) {}

  RoutingDumps read() {
    if (!open(dump::subnet_file)) throw missing(dump::subnet_file);
    RoutingDumps dumps(dump::read_subnet(lines()));
    const std::string cabling = path_;
    if (!open(dump::lfts_file) && !open(dump::fdbs_file)) {
      throw missing(fmt::format("{} or {}", dump::lfts_file, dump::fdbs_file));
    }
    dump::read_forwarding(lines(), {cabling}, dumps);

    dumps.has_multicast = open(dump::mcfdbs_file);
    if (dumps.has_multicast) {
      dump::read_mcfdbs(lines(), dumps);
    } else {
      dumps.not_checked.push_back(
          fmt::format("Multicast is not checked: {} is missing.", dump::mcfdbs_file));
    }

    const bool has_lanes = open(dump::lanes_file);
    if (!has_lanes || !dump::read_lanes(lines(), dumps)) {
      do_without_lanes(dumps, has_lanes ? "belongs to another routing" : "is missing");
      return dumps;
    }
    dumps.has_path_sls = dumps.has_sl2vl = true;
    if (dumps.tables.sl2vl.switches.empty() && uses_several_sls(dumps.tables.path_sls)) {
      dumps.not_checked.emplace_back(
          "Paths use several SLs, but OpenSM set no SL2VL table that keeps them apart. Every SL is "
          "taken to be on VL 0; the tables that the devices hold are not checked.");
    }
    return dumps;
  }

 private:
  void do_without_lanes(RoutingDumps& dumps, std::string_view reason) {
    dumps.not_checked.push_back(fmt::format(
        "Path SLs, multicast SLs and the VLs that links operate are not checked, and all traffic "
        "is taken to be on SL 0: {} {}. The osmlash plugin writes it, for any routing engine, when "
        "opensm runs with -D 0x43.",
        dump::lanes_file, reason));
    dumps.has_sl2vl = open(dump::sl2vl_file);
    if (dumps.has_sl2vl) {
      dump::read_sl2vl(lines(), dumps);
      admit_every_vl(dumps);
    } else {
      dumps.not_checked.push_back(fmt::format(
          "SL2VL tables are not checked, and every SL is taken to be on VL 0: {} is missing.",
          dump::sl2vl_file));
    }
  }

  bool open(std::string_view name) {
    for (const std::string_view spelling : dump::names_of(name)) {
      auto text = source_(spelling);
      if (!text) continue;
      path_ = (folder_ / spelling).string();
      text_ = std::move(*text);
      return true;
    }
    return false;
  }
  Lines lines() const { return {text_, path_}; }

  std::runtime_error missing(std::string_view name) const {
    return std::runtime_error(
        fmt::format("{} has no {}; opensm writes its dumps into dump_files_dir when it runs with "
                    "-D 0x43",
                    printable(folder_.string()), name));
  }

  const dump::Source& source_;
  const fs::path& folder_;
  std::string path_;  // of the file that is open
  std::string text_;
};

// Empty if the folder has the file under none of its names.
std::string_view name_in(const fs::path& folder, std::string_view file) {
  for (const std::string_view name : dump::names_of(file)) {
    if (fs::exists(folder / name)) return name;
  }
  return {};
}

// OpenSM rewrites the cabling after every sweep, but the tables only while routing dumps are on.
void note_old_tables(const fs::path& folder, RoutingDumps& dumps) {
  const auto cabling = name_in(folder, dump::subnet_file);
  auto name = name_in(folder, dump::lfts_file);
  if (name.empty()) name = name_in(folder, dump::fdbs_file);
  const auto age = fs::last_write_time(folder / cabling) - fs::last_write_time(folder / name);
  if (age <= std::chrono::seconds(limits::max_dump_age_gap_seconds)) return;
  dumps.not_checked.push_back(fmt::format(
      "The tables in force may not be the ones checked: {} is much older than {}.", name, cabling));
}

}  // namespace

namespace dump {

std::vector<std::string_view> names_of(std::string_view file) {
  if (file == subnet_file) return {file, "osm-subnet.lst", "subnet.lst"};
  if (file == fdbs_file) return {file, "osm.fdbs"};
  if (file == mcfdbs_file) return {file, "osm.mcfdbs"};
  return {file};
}

bool has_cable(const Node& node) {
  return std::ranges::any_of(node.ports, [](const Port& port) { return port.peer.has_value(); });
}

GuidIndex::GuidIndex(const Fabric& fabric, std::string_view cabling_file)
    : fabric_(fabric), cabling_file_(cabling_file) {
  for (const NodeId id : fabric.nodes.ids()) {
    const Node& node = fabric.nodes[id];
    nodes_[node.guid] = id;
    for (const PortNumber number : node.ports.ids()) {
      if (node.is_switch() ? number == PortNumber{0} : node.ports[number].peer.has_value()) {
        end_ports_[node.ports[number].guid] = {id, number};
      }
    }
  }
}

NodeId GuidIndex::node(const Lines& lines, std::optional<std::uint64_t> guid) const {
  const std::uint64_t value = lines.expect(guid, "the GUID");
  const auto found = nodes_.find(Guid{value});
  if (found != nodes_.end()) return found->second;
  // Some formats know a node only by the GUID of a port.
  if (const auto port = end_port(Guid{value})) return port->node;
  throw lines.error(
      fmt::format("{:#018x} is not in {}: that file is cut short or is from another "
                  "sweep",
                  value, cabling_file_));
}

NodeId GuidIndex::switch_node(const Lines& lines, std::optional<std::uint64_t> guid) const {
  const NodeId id = node(lines, guid);
  if (!fabric_.nodes[id].is_switch()) throw lines.error("this is not the GUID of a switch");
  return id;
}

std::optional<PortRef> GuidIndex::end_port(Guid guid) const {
  const auto found = end_ports_.find(guid);
  if (found == end_ports_.end()) return std::nullopt;
  return found->second;
}

RoutingDumps parse_folder(const Source& source, const fs::path& folder) {
  return FolderReader(source, folder).read();
}

}  // namespace dump

RoutingDumps read_routing_dumps(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    throw std::runtime_error(printable(folder.string()) + " is not a folder");
  }
  const auto source = [&](std::string_view name) -> std::optional<std::string> {
    if (!fs::exists(folder / name)) return std::nullopt;
    return read_file(folder / name, limits::max_dump_bytes);
  };
  RoutingDumps dumps = dump::parse_folder(source, folder);
  note_old_tables(folder, dumps);
  return dumps;
}

RoutingDumps parse_fabric_and_tables(std::string_view fabric, std::string_view fabric_name,
                                     std::string_view tables, std::string_view tables_name) {
  topology::Reading cabling = topology::read_any(fabric, fabric_name);
  RoutingDumps dumps(std::move(cabling.fabric));
  const std::string shown = as_displayed(tables);
  dump::read_forwarding({shown, tables_name}, {fabric_name, cabling.states_lmc}, dumps);
  dumps.not_checked.emplace_back(
      "Path SLs, SL2VL tables and multicast are not checked, since only unicast forwarding tables "
      "were read. All traffic is taken to be on SL 0 and VL 0, so a routing that keeps paths apart "
      "on several VLs can show a loop that it does not have.");
  return dumps;
}

void write_routing_dumps(const fs::path& folder, const Fabric& fabric, const SwitchGraph& graph,
                         const Tables& tables) {
  fs::create_directories(folder);
  // The files can be far larger than the tables, so they are streamed.
  const auto write = [&](std::string_view name, auto writer) {
    std::ofstream file(folder / name);
    if (file) writer(file, dump::Routing{fabric, graph, tables});
    file.close();
    if (!file) {
      throw std::system_error(errno, std::generic_category(),
                              "cannot write " + printable((folder / name).string()));
    }
  };
  write(dump::subnet_file, dump::write_subnet);
  write(dump::lfts_file, dump::write_lfts);
  write(dump::fdbs_file, dump::write_fdbs);
  write(dump::mcfdbs_file, dump::write_mcfdbs);
  write(dump::lanes_file, dump::write_lanes);
  write(dump::ibdmchk_sl2vl_file, dump::write_ibdmchk_sl2vl);
  if (graph.endpoints.size() * graph.lid_limit <= limits::max_ibdmchk_paths) {
    write(dump::ibdmchk_path_sl_file, dump::write_ibdmchk_path_sls);
  } else {
    fs::remove(folder / dump::ibdmchk_path_sl_file);
  }
}

}  // namespace osmlash
