// Makes a fabric of a file that has a line for each port, and none that describes a node.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"
#include "fabric/io/scanner.h"
#include "fabric/link_rate.h"

namespace osmlash {

struct ListedPort {
  NodeKind kind = NodeKind::Ca;
  Guid guid{};  // on a switch, that of port 0
  std::string_view name;
  Lid lid{};
  PortNumber number{};
  // Without it, a node has the GUID of its lowest port. Ports are then of one adapter if they have
  // one name, and GUIDs that count up as their numbers do.
  std::optional<Guid> node_guid;
  unsigned highest_port = 0;  // of the node, if stated
  std::uint16_t device_id = 0;
};

struct PortLine {
  explicit PortLine(const Lines& lines) : place(lines) {}

  Lines place;  // stands at this line
  ListedPort near;
  std::optional<ListedPort> far;
  std::optional<std::uint8_t> width;
  std::optional<LaneSpeed> speed;
};

class PortList {
 public:
  // These all throw std::runtime_error, starting "FILE:LINE: ".
  void add(const PortLine& line);
  // Lists each cable from its other end too, for formats that may have it once. If some cables
  // between switches, or some to adapters, are there twice, the rest of that kind stay as they
  // are, since the file is then cut short.
  void add_missing_ends();
  // Both ends must have listed each cable. With no lines, there are no nodes.
  Fabric fabric() const;

  std::vector<PortLine> lines;
};

}  // namespace osmlash
