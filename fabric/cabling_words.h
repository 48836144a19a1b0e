// What the findings of the cabling check call nodes and ports.
#pragma once

#include <fmt/core.h>

#include <string>
#include <unordered_map>

#include "base/text.h"
#include "fabric/fabric.h"

namespace osmlash {

class CablingWords {
 public:
  explicit CablingWords(const Fabric& fabric) : fabric_(fabric) {
    for (const Node& node : fabric.nodes) ++uses_[node.name];
  }

  bool is_unique(NodeId id) const { return uses_.at(fabric_.nodes[id].name) == 1; }
  std::string operator()(NodeId id) const {
    const Node& node = fabric_.nodes[id];
    const std::string name = fmt::format("\"{}\"", printable(node.name));
    return is_unique(id) ? name : fmt::format("{} {:#018x}", name, raw(node.guid));
  }
  std::string operator()(PortRef at) const {
    return fmt::format("{} port {}", (*this)(at.node), raw(at.port));
  }

 private:
  const Fabric& fabric_;
  std::unordered_map<std::string_view, std::size_t> uses_;
};

// Such as "1 uplink" and "2 uplinks".
inline std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace osmlash
