// Where the commands get a fabric, and the tables in force, from.
#pragma once

#include <string>

#include "fabric/live/scan.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace osmlash {

struct Source {
  std::string input;   // a folder of dumps, or a file that describes a fabric
  std::string tables;  // the forwarding tables that go with such a file
  bool live = false;
  ScanOptions scan;
  std::string node_name_map;

  // For the head of a report.
  std::string name() const;
  // Each prints the name map's warnings. A fabric's ports get the LIDs that they lack.
  Fabric read_fabric() const;
  RoutingDumps read_tables() const;
};

// "-" stands for standard input.
std::string path_of(const std::string& argument);

void add_name_map_option(CLI::App& command, Source& source);
// Adds --tables, --live and the options of a scan. `input` is the option that sets Source::input.
void add_table_options(CLI::App& command, CLI::Option& input, Source& source);
// Only --live, and the options that a scan of the cabling needs.
void add_live_options(CLI::App& command, CLI::Option& input, Source& source);

}  // namespace osmlash
