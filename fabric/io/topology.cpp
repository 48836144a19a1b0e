#include "fabric/io/topology.h"

#include "base/files.h"
#include "base/limits.h"
#include "fabric/io/topology_formats.h"

namespace osmlash {

topology::Reading topology::read_any(std::string_view text, std::string_view file_name) {
  const std::string shown = as_displayed(text);
  const Lines lines(shown, file_name);
  if (Database database = read_database(lines); !database.fabric.nodes.empty()) {
    return {std::move(database.fabric), true, database.adaptive_switches.value_or(0)};
  }
  for (const auto read : {read_nodes, read_ports, read_link_info, read_subnet_list}) {
    Fabric fabric = read(lines);
    if (!fabric.nodes.empty()) return {std::move(fabric), read == read_nodes};
  }
  throw lines.error(1,
                    "no node is described; expected the output of ibnetdiscover or iblinkinfo, "
                    "opensm-subnet.lst or ibdiagnet2.db_csv");
}

Fabric parse_topology(std::string_view text, std::string_view file_name) {
  return topology::read_any(text, file_name).fabric;
}

Fabric read_topology_file(const std::filesystem::path& path) {
  return parse_topology(read_file(path, limits::max_topology_bytes), path.string());
}

}  // namespace osmlash
