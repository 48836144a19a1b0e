#include "fabric/io/node_names.h"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>
#include <unordered_map>

#include "base/files.h"
#include "base/limits.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

std::optional<Guid> take_mapped_guid(Scanner& line) {
  const std::string_view text = line.rest();
  const std::string word(text.substr(0, text.find_first_of(" \t#\"")));
  char* end = nullptr;
  const Guid guid{std::strtoull(word.c_str(), &end, 0)};
  if (word.empty() || end != word.c_str() + word.size()) return std::nullopt;
  line.take(word);
  return guid;
}

// What follows the closing quote does not count. Without quotes, a name runs up to a comment.
std::string_view mapped_name(Scanner line) {
  if (line.take("\"")) {
    if (const auto quoted = line.until("\"")) return *quoted;
  }
  const std::string_view name = line.rest().substr(0, line.rest().find_first_of("\"#"));
  return name.substr(0, name.find_last_not_of(" \t") + 1);
}

}  // namespace

NodeNameMap::NodeNameMap(std::filesystem::path path) {
  if (path.empty()) {
    std::error_code ignored;
    if (!std::filesystem::exists(path = default_path, ignored)) return;
  }
  read(read_file(path, limits::max_name_map_bytes), path.native());
}

// libosmcomp's reader drops the whole map at one bad line, and does not say which line that is.
void NodeNameMap::read(std::string_view text, std::string_view file_name) {
  Lines lines(text, file_name);
  while (auto line = lines.next()) {
    if (line->rest().empty() || line->take("#")) continue;
    if (const auto guid = take_mapped_guid(*line)) {
      const std::string_view name = mapped_name(*line);
      if (!name.empty()) names_.emplace(*guid, name);  // the first line for a GUID wins
    } else if (warnings_.size() < limits::max_examples) {
      warnings_.emplace_back(lines.error("this line is skipped; write 0xGUID \"name\"").what());
    }
  }
}

void NodeNameMap::rename_nodes(Fabric& fabric) const {
  for (Node& node : fabric.nodes) {
    const auto found = names_.find(node.guid);
    if (found == names_.end()) continue;
    // Some formats have no device ids, so that only the description told.
    if (node.is_aggregation_node()) node.device_id = aggregation_device_id;
    node.name = found->second;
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
