#include "fabric/io/node_names.h"

#include <fmt/core.h>

#include <string_view>
#include <unordered_map>

#include "base/files.h"
#include "base/limits.h"
#include "fabric/io/scanner.h"

namespace osmlash {

NodeNameMap::NodeNameMap(std::filesystem::path path) {
  if (path.empty()) {
    std::error_code ignored;
    if (!std::filesystem::exists(path = default_path, ignored)) return;
  }
  const std::string text = read_file(path, limits::max_name_map_bytes);
  Lines lines(text, path.native());
  while (auto line = lines.next()) {
    if (line->rest().empty() || line->take("#")) continue;
    const auto guid = line->number();
    const bool quoted = line->take("\"");
    const auto name = quoted ? line->until("\"") : line->word();
    const bool ends = line->rest().empty() || line->take("#");
    if (!guid || !name || (!quoted && name->empty()) || !ends) {
      throw lines.error("write each line as 0xGUID \"name\"");
    }
    names_.emplace(Guid{*guid}, *name);  // the first line for a GUID wins, as in the diagnostics
  }
}

void NodeNameMap::rename_nodes(Fabric& fabric) const {
  for (Node& node : fabric.nodes) {
    if (const auto found = names_.find(node.guid); found != names_.end()) node.name = found->second;
  }
}

std::string hex_of(Guid guid) { return fmt::format("{:#018x}", raw(guid)); }

Labels::Labels(const Fabric& fabric, const SwitchGraph& graph) : owners_(graph.lid_limit) {
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const Node& node : fabric.nodes) ++uses[node.name];
  for (const Node& node : fabric.nodes) {
    if (node.name.empty()) {
      labels_.push_back(hex_of(node.guid));
    } else {
      labels_.push_back(uses[node.name] == 1 ? node.name : node.name + " " + hex_of(node.guid));
    }
  }
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) owners_[lid] = end.port.node;
  }
}

std::string Labels::of(Lid lid) const {
  return fmt::format("{} (LID {})", of(owner(lid)), raw(lid));
}

std::string Labels::of(PortRef port) const {
  return fmt::format("{} port {}", of(port.node), raw(port.port));
}

}  // namespace osmlash
