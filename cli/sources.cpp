#include "cli/sources.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/files.h"
#include "base/limits.h"
#include "base/progress.h"
#include "fabric/io/node_names.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

NodeNameMap read_name_map(const std::string& path) {
  NodeNameMap names(path);
  for (const std::string& warning : names.warnings()) {
    fmt::print(stderr, "osmlash: warning: {}\n", warning);
  }
  return names;
}

RoutingDumps read_dumped_tables(const Source& source) {
  const Progress progress("Reading the dumps");
  const std::string input = path_of(source.input);
  if (source.tables.empty()) {
    if (std::filesystem::exists(input) && !std::filesystem::is_directory(input)) {
      throw std::runtime_error(
          input + " is not a folder; with a fabric's file, give its tables with --tables FILE");
    }
    return read_routing_dumps(input);
  }
  return parse_fabric_and_tables(read_file(input, limits::max_topology_bytes), input,
                                 TextStream(path_of(source.tables)));
}

Fabric read_cabling(const Source& source) {
  if (source.live) return scan_fabric(source.scan);
  const std::string input = path_of(source.input);
  return std::filesystem::is_directory(input) ? read_dumped_fabric(input)
                                              : read_topology_file(input);
}

}  // namespace

std::string path_of(const std::string& argument) {
  return argument == "-" ? "/dev/stdin" : argument;
}

std::string Source::name() const {
  if (live) return "The live subnet";
  return input == "-" ? "Standard input" : input;
}

Fabric Source::read_fabric() const {
  const NodeNameMap names = read_name_map(node_name_map);
  Fabric fabric = read_cabling(*this);
  names.rename_nodes(fabric);
  assign_missing_lids(fabric);
  return fabric;
}

RoutingDumps Source::read_tables() const {
  const NodeNameMap names = read_name_map(node_name_map);
  RoutingDumps dumps = live ? scan_subnet(scan) : read_dumped_tables(*this);
  names.rename_nodes(dumps.editable_fabric());
  dumps.renew_graph();  // a name can tell that an adapter is no host
  return dumps;
}

void add_name_map_option(CLI::App& command, Source& source) {
  command
      .add_option("--node-name-map", source.node_name_map,
                  fmt::format("Names for GUIDs (default: {})", NodeNameMap::default_path))
      ->type_name("FILE");
}

void add_table_options(CLI::App& command, CLI::Option& input, Source& source) {
  command
      .add_option("--tables", source.tables, "The output of dump_fts, or of ibroute on each switch")
      ->type_name("FILE")
      ->needs(&input);
  add_live_options(command, input, source);
  command
      .add_flag("--all-paths", source.scan.all_paths, "Ask the SA about every pair, even if many")
      ->needs("--live");
}

void add_live_options(CLI::App& command, CLI::Option& input, Source& source) {
  command.add_flag("--live", source.live, "Read the subnet itself; changes nothing")
      ->excludes(&input);
  ScanOptions& scan = source.scan;
  command.add_option("--ca", scan.ca, "The local adapter")->type_name("NAME")->needs("--live");
  command.add_option("--port", scan.port, "Its port")
      ->check(CLI::Range(0U, limits::max_port).description(""))
      ->type_name("N")
      ->needs("--live");
  command.add_option("--m-key", scan.m_key, "The subnet's M_Key")
      ->type_name("KEY")
      ->needs("--live");
}

}  // namespace osmlash
