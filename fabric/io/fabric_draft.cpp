#include "fabric/io/fabric_draft.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "fabric/link_rate.h"

namespace osmlash {
namespace {

constexpr std::string_view incomplete = "the file is cut short or lists this cable at one end only";

std::uint64_t key_of(PortRef at) { return std::uint64_t{raw(at.node)} << 8U | raw(at.port); }

// A link runs at what both of its ends can do. An end that says 0 does not know.
template <class T>
T agreed(std::optional<T> here, std::optional<T> there, T unstated) {
  if (here && there) return *here == T{} || (*there != T{} && *there < *here) ? *there : *here;
  return here.value_or(there.value_or(unstated));
}

bool knows_speed(const CableEnd& end) { return end.speed && end.speed->mbps != 0; }

}  // namespace

void take_link_rate(Scanner& line, std::optional<std::uint8_t>& width,
                    std::optional<LaneSpeed>& speed) {
  const auto lanes = line.decimal();
  if (!lanes || !line.take("x")) return;
  if (is_link_width(*lanes)) width = static_cast<std::uint8_t>(*lanes);
  speed = lane_speed_named(line.word());
}

Lid unicast_lid_or_none(std::uint64_t value) {
  return static_cast<Lid>(value <= limits::max_unicast_lid ? value : 0);
}

NodeId FabricDraft::add_node(const std::string& id, NodeKind kind, Guid guid, std::string_view name,
                             unsigned highest_port) {
  if (const auto first = find(id)) {
    throw lines_.error(fmt::format("\"{}\" is already described in line {}", id,
                                   by_guid_.at(fabric_.nodes[*first].guid)));
  }
  if (const auto [first, added] = by_guid_.emplace(guid, lines_.number()); !added) {
    throw lines_.error(
        fmt::format("the node in line {} also has GUID {:#018x}", first->second, raw(guid)));
  }
  count_ports(highest_port + 1);
  ids_.push_back(id);
  return by_id_[id] = fabric_.add_node(kind, guid, std::string(name), highest_port);
}

std::optional<NodeId> FabricDraft::find(const std::string& id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return std::nullopt;
  return found->second;
}

void FabricDraft::set_address(PortRef at, Guid guid, Lid lid) {
  auto& ports = fabric_.nodes[at.node].ports;
  if (raw(at.port) >= ports.size()) {
    count_ports(raw(at.port) + 1U - ports.size());
    ports.resize(raw(at.port) + 1U);
  }
  Port& port = ports[fabric_.nodes[at.node].is_switch() ? PortNumber{0} : at.port];
  port.guid = guid;
  port.lid = lid;
}

void FabricDraft::count_ports(std::size_t added) {
  port_count_ += added;
  if (port_count_ > limits::max_fabric_ports) {
    throw lines_.error(fmt::format("the limit is {} ports", limits::max_fabric_ports));
  }
}

void FabricDraft::add_cable_end(CableEnd end) {
  if (end.at.port == PortNumber{0} || end.peer_port == PortNumber{0}) {
    throw lines_.error("port 0 cannot have a cable");
  }
  if (const auto [first, added] = end_at_.emplace(key_of(end.at), ends_.size()); !added) {
    throw lines_.error(
        fmt::format("{} is already listed in line {}", label(end.at), ends_[first->second].line));
  }
  ends_.push_back({std::move(end), lines_.number(), lines_.is_unfinished()});
}

std::string FabricDraft::label(PortRef at) const {
  return fmt::format("\"{}\"[{}]", ids_[at.node], raw(at.port));
}

void FabricDraft::point_at_peer(const Stated& stated) {
  const CableEnd& end = stated.end;
  const auto peer = find(end.peer_id);
  if (!peer) {
    throw lines_.error(stated.line, fmt::format("{} leads to \"{}\", which is not described: {}",
                                                label(end.at), end.peer_id, incomplete));
  }
  const PortRef far{*peer, end.peer_port};
  if (far == end.at) throw lines_.error(stated.line, label(far) + " leads to itself");
  fabric_.port(end.at).peer = far;
}

void FabricDraft::settle(const Stated& stated) {
  const CableEnd& end = stated.end;
  Port& port = fabric_.port(end.at);
  const PortRef far = port.peer.value_or(end.at);
  const auto found = end_at_.find(key_of(far));
  if (found == end_at_.end()) {
    throw lines_.error(stated.line, fmt::format("{} leads to {}, which is not listed: {}",
                                                label(end.at), label(far), incomplete));
  }
  const Stated& other = ends_[found->second];
  if (fabric_.port(far).peer != end.at) {
    throw lines_.error(stated.line, fmt::format("{} leads to {}, but line {} cables that elsewhere",
                                                label(end.at), label(far), other.line));
  }
  // The speed ends the line, so without it the LID before it may have lost digits.
  if (stated.unfinished && !knows_speed(end) && knows_speed(other.end)) {
    throw lines_.error(stated.line, "the file is cut short in this line");
  }
  const Port usual;
  port.width = agreed(end.width, other.end.width, usual.width);
  set_lane_speed(port, agreed(end.speed, other.end.speed, LaneSpeed{usual.mbps / usual.width}));
  port.data_vls = agreed(end.data_vls, other.end.data_vls, usual.data_vls);
}

Fabric FabricDraft::finish() {
  for (const Stated& stated : ends_) point_at_peer(stated);
  for (const Stated& stated : ends_) settle(stated);
  return std::move(fabric_);
}

}  // namespace osmlash
