// What to call a node in a report.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// The file of lines `GUID "name"` that the InfiniBand diagnostics use.
class NodeNameMap {
 public:
  static constexpr const char* default_path = "/etc/rdma/ib-node-name-map";

  // An empty path stands for the default file, which need not exist. Throws std::runtime_error.
  explicit NodeNameMap(std::filesystem::path path);
  // A line that does not start with a GUID is skipped, with a warning.
  NodeNameMap(std::string_view text, std::string_view file_name) { read(text, file_name); }

  void rename_nodes(Fabric& fabric) const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void read(std::string_view text, std::string_view file_name);

  std::map<Guid, std::string> names_;
  std::vector<std::string> warnings_;
};

std::string hex_of(Guid guid);

// Names that tell nodes apart: one that is empty or shared has the node's GUID added.
class Labels {
 public:
  Labels(const Fabric& fabric, const SwitchGraph& graph);

  const std::string& of(NodeId node) const { return labels_[node]; }
  std::string of(Lid lid) const;
  std::string of(PortRef port) const;
  NodeId owner(Lid lid) const { return owners_[lid]; }

 private:
  IdVector<NodeId, std::string> labels_;
  IdVector<Lid, NodeId> owners_;
};

}  // namespace osmlash
