// Routings as folders of files, under the names and in the formats of OpenSM's own dumps.
// docs/files.md describes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fabric/io/text_stream.h"
#include "fabric/tables.h"

namespace osmlash {

struct RoutingDumps : RoutedFabric {
  using RoutedFabric::RoutedFabric;

  // Some files tell more of the fabric. Its graph follows only with renew_graph().
  Fabric& editable_fabric() { return topology().fabric; }
  void renew_graph() { topology().graph = SwitchGraph(fabric); }
  // Says under not_checked that so many switches choose among ports, if any do and it is news.
  void note_adaptive_routing(std::size_t switches);

  std::size_t adaptive_switches = 0;
  bool has_private_tables = false;       // beside those that were read
  bool has_path_sls = false;             // else every path is on SL 0, or on unknown_sl
  bool has_sl2vl = false;                // else every SL is on VL 0
  bool has_multicast = false;            // else there are no trees
  std::vector<std::string> not_checked;  // a sentence for each thing that a missing file hides
};

// Reads what OpenSM dumped, with any routing engine, what write_routing_dumps wrote, or the output
// of ibdiagnet -r. Throws std::runtime_error if the cabling or the forwarding tables are missing,
// or a file is damaged.
RoutingDumps read_routing_dumps(const std::filesystem::path& folder);
// The cabling alone, of any such folder.
Fabric read_dumped_fabric(const std::filesystem::path& folder);

// A fabric in any form that parse_topology takes, and the output of dump_fts, or of ibroute for
// each switch. The name is for messages. Throws std::runtime_error.
RoutingDumps parse_fabric_and_tables(std::string_view fabric, std::string_view fabric_name,
                                     TextStream tables);

// Writes all that ibdmchk, `opensm -R file` and read_routing_dumps need, and creates the folder if
// need be. Throws std::runtime_error.
void write_routing_dumps(const std::filesystem::path& folder, const Fabric& fabric,
                         const SwitchGraph& graph, const Tables& tables);

}  // namespace osmlash
