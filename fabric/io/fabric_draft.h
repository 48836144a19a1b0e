// Collects the nodes and cable ends that a file names, and joins them once all are known.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "fabric/fabric.h"
#include "fabric/io/scanner.h"
#include "fabric/link_rate.h"

namespace osmlash {

// What one line says about a cable, seen from one end.
struct CableEnd {
  PortRef at;
  std::string peer_id;
  PortNumber peer_port{};
  std::optional<std::uint8_t> width;
  std::optional<LaneSpeed> speed;
  std::optional<std::uint8_t> data_vls;
};

// Every error is reported at a line of `lines`, by default the current one.
class FabricDraft {
 public:
  explicit FabricDraft(const Lines& lines) : lines_(lines) {}

  // `id` is what the file calls the node.
  NodeId add_node(const std::string& id, NodeKind kind, Guid guid, std::string_view name,
                  unsigned highest_port);
  std::optional<NodeId> find(const std::string& id) const;
  bool has_guid(Guid guid) const { return by_guid_.contains(guid); }
  Node& node(NodeId id) { return fabric_.nodes[id]; }
  // On a switch this sets the address of port 0. The node grows if it has too few ports.
  void set_address(PortRef at, Guid guid, Lid lid);

  void add_cable_end(CableEnd end);

  // Both ends must have named each cable.
  Fabric finish();

 private:
  struct Stated {
    CableEnd end;
    std::size_t line;
    bool unfinished;
  };
  void count_ports(std::size_t added);
  void point_at_peer(const Stated& stated);
  void settle(const Stated& stated);
  std::string label(PortRef at) const;

  const Lines& lines_;
  Fabric fabric_;
  IdVector<NodeId, std::string> ids_;
  std::unordered_map<std::string, NodeId> by_id_;
  std::unordered_map<Guid, std::size_t> by_guid_;  // to the line
  std::vector<Stated> ends_;
  std::unordered_map<std::uint64_t, std::size_t> end_at_;  // from the port to its place in ends_
  std::size_t port_count_ = 0;
};

// Takes "4xEDR" or "4x EDR", if that comes next.
void take_link_rate(Scanner& line, std::optional<std::uint8_t>& width,
                    std::optional<LaneSpeed>& speed);

// A LID that is not unicast stands for none.
Lid unicast_lid_or_none(std::uint64_t value);

}  // namespace osmlash
