#include "fabric/io/dumps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/dump_folder.h"
#include "fabric/io/topology_formats.h"

namespace osmlash {
namespace {

namespace fs = std::filesystem;

dump::Source files_in(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    throw std::runtime_error(printable(folder.string()) + " is not a folder");
  }
  return [folder](std::string_view name) -> std::optional<TextStream> {
    if (!fs::exists(folder / name)) return std::nullopt;
    return TextStream(folder / name);
  };
}

std::runtime_error no_cabling_in(const dump::OpenFolder& folder) {
  return std::runtime_error(fmt::format("{} has no {} and no ibdiagnet2.db_csv or .lst; {}",
                                        folder.name(), dump::subnet_file, dump::how_to_dump));
}

}  // namespace

namespace dump {

OpenFolder::OpenFolder(const Source& source, const fs::path& path)
    : source_(source), name_(printable(path.string())) {}

bool OpenFolder::open(std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) {
    file_ = source_(name);
    return file_.has_value();
  });
}

TextStream& OpenFolder::file() {
  if (!file_) throw std::logic_error("no file is open");
  return *file_;
}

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
  OpenFolder files(source, folder);
  for (const auto read : {read_opensm_folder, read_ibdiagnet_folder}) {
    if (auto dumps = read(files)) return std::move(*dumps);
  }
  throw no_cabling_in(files);
}

}  // namespace dump

void RoutingDumps::note_adaptive_routing(std::size_t switches) {
  if (switches == 0 || adaptive_switches > 0) return;
  adaptive_switches = switches;
  not_checked.push_back(
      fmt::format("Adaptive routing is not checked, and is on in {} of {} switches. The verdict "
                  "and the figures "
                  "hold only for packets that follow the static tables.",
                  switches, graph.switches.size()));
}

RoutingDumps read_routing_dumps(const fs::path& folder) {
  return dump::parse_folder(files_in(folder), folder);
}

Fabric read_dumped_fabric(const fs::path& folder) {
  const dump::Source source = files_in(folder);
  dump::OpenFolder files(source, folder);
  for (const auto read : {dump::read_opensm_cabling, dump::read_ibdiagnet_cabling}) {
    if (auto fabric = read(files)) return std::move(*fabric);
  }
  throw no_cabling_in(files);
}

RoutingDumps parse_fabric_and_tables(std::string_view fabric, std::string_view fabric_name,
                                     TextStream tables) {
  topology::Reading cabling = topology::read_any(fabric, fabric_name);
  RoutingDumps dumps(std::move(cabling.fabric));
  dump::read_forwarding(tables, {std::string(fabric_name), cabling.states_lmc}, dumps);
  dumps.note_adaptive_routing(cabling.adaptive_switches);
  dumps.not_checked.emplace_back(
      "Path SLs, SL2VL tables, multicast and any adaptive routing are not checked, since only "
      "unicast forwarding tables "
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
