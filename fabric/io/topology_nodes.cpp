// ibnetdiscover writes a heading for each node and then a line for each cabled port:
//
//   Switch 36 "S-0002c90300001000"   # "leaf" enhanced port 0 lid 3 lmc 0
//   [1]  "H-0002c90300002000"[1](2c90300002001)   # "host" lid 4 4xEDR
//   Ca 2 "H-0002c90300002000"   # "host"
//   [1](2c90300002001)  "S-0002c90300001000"[1]   # lid 4 lmc 0 "leaf" lid 3 4xEDR
//
// ibsim's short form is the same without GUIDs and comments.
#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"
#include "fabric/io/fabric_draft.h"
#include "fabric/io/topology_formats.h"
#include "fabric/link_rate.h"

namespace osmlash::topology {
namespace {

using Keyword = std::pair<std::string_view, NodeKind>;
constexpr std::array<Keyword, 4> headings{{{"Switch", NodeKind::Switch},
                                           {"Ca", NodeKind::Ca},
                                           {"Hca", NodeKind::Ca},
                                           {"Rt", NodeKind::Router}}};
constexpr std::array<Keyword, 4> guid_settings{{{"switchguid", NodeKind::Switch},
                                                {"caguid", NodeKind::Ca},
                                                {"hcaguid", NodeKind::Ca},
                                                {"rtguid", NodeKind::Router}}};

template <std::size_t count>
std::optional<NodeKind> take_kind(Scanner& line, const std::array<Keyword, count>& keywords) {
  for (const auto& [word, kind] : keywords) {
    if (line.take(word)) return kind;
  }
  return std::nullopt;
}

std::optional<std::string_view> take_quoted(Scanner& line) {
  return line.take("\"") ? line.until("\"") : std::nullopt;
}

std::optional<Guid> take_port_guid(Scanner& line) {
  if (!line.take("(")) return std::nullopt;
  const auto guid = line.hex();
  if (!guid || !line.take(")")) return std::nullopt;
  return Guid{*guid};
}

// The GUID in an id such as "S-0002c90300001000".
std::optional<Guid> guid_in(std::string_view id) {
  if (id.size() != 18 || id[1] != '-') return std::nullopt;
  Scanner digits(id.substr(2));
  const auto guid = digits.hex();
  if (!guid || !digits.rest().empty()) return std::nullopt;
  return Guid{*guid};
}

// "s=4 w=2 v=4" holds PortInfo's codes for speed, width and VLCap, and ibsim adds "e=" for the
// extended speed. In ibsim each is a mask of what is enabled.
void read_link_words(Scanner line, CableEnd& end) {
  unsigned speed = 0;
  unsigned extended = 0;
  unsigned width = 0;
  while (!line.rest().empty()) {
    Scanner word(line.word());
    const auto key = word.until("=");
    if (!key) take_link_rate(word, end.width, end.speed);
    const auto code = static_cast<unsigned>(word.number().value_or(0) & 31U);
    if (key == "v" && code != 0) end.data_vls = data_vls_of_code(code);
    if (key == "s") speed = code;
    if (key == "e") extended = code;
    if (key == "w") width = code;
  }
  if (!end.width && width != 0) end.width = width_of_mask(width);
  if (!end.speed && speed + extended != 0)
    end.speed = LaneSpeed{lane_mbps_of_masks(speed, extended)};
}

class NodeReader {
 public:
  explicit NodeReader(const Lines& lines) : lines_(lines) {}

  Fabric read() {
    while (const auto line = lines_.next()) {
      if (read_port(*line) || read_heading(*line) || read_setting(*line)) continue;
      if (Scanner words = *line; words.take("include") && words.take("\"")) {
        throw lines_.error("include is not supported; join the files into one");
      }
    }
    return draft_.finish();
  }

 private:
  std::uint64_t& next_guid(NodeKind kind) { return next_guids_[static_cast<std::size_t>(kind)]; }

  PortNumber expect_port(Scanner& line, std::string_view what, std::uint64_t highest) const {
    return static_cast<PortNumber>(lines_.expect(line.decimal(), what, highest));
  }

  void read_address(Scanner words, Port& port) const {
    if (words.until("lid ")) port.lid = unicast_lid_or_none(words.number().value_or(0));
    if (words.take("lmc")) {
      port.lmc = static_cast<std::uint8_t>(lines_.expect(words.number(), "the LMC", 7));
    }
  }

  bool read_setting(Scanner line) {
    if (line.take("devid=")) {
      device_id_ = static_cast<std::uint16_t>(line.number().value_or(0));
      return true;
    }
    const auto kind = take_kind(line, guid_settings);
    if (!kind || !line.take("=")) return false;
    next_guid(*kind) = lines_.expect(line.number(), "the GUID");
    switch_port_guid_ = take_port_guid(line);
    return true;
  }

  bool read_heading(Scanner line) {
    const auto kind = take_kind(line, headings);
    const auto stated_ports = line.decimal();
    if (!kind || !stated_ports || !line.take("\"")) return false;
    const auto ports =
        static_cast<unsigned>(lines_.expect(stated_ports, "the port count", limits::max_port));
    const auto id = line.until("\"");
    if (!id) throw lines_.error("the node's id has no closing quote; is the file cut short?");

    // A name may itself hold quotes.
    std::string_view name = *id;
    if (line.until("#") && line.take("\"")) {
      const auto quoted = line.until_last("\"");
      if (!quoted) throw lines_.error("the name has no closing quote; is the file cut short?");
      name = *quoted;
    }
    const Guid guid = guid_in(*id).value_or(Guid{next_guid(*kind)});
    next_guid(*kind) = raw(guid) + (*kind == NodeKind::Switch ? 1 : ports + 1);
    current_ = draft_.add_node(std::string(*id), *kind, guid, name, ports);

    Node& node = draft_.node(*current_);
    node.device_id = std::exchange(device_id_, 0);
    if (node.is_switch()) {
      node.ports.front().guid = switch_port_guid_.value_or(guid);
      read_address(line, node.ports.front());
    } else {
      for (unsigned i = 1; i <= ports; ++i) node.ports.at(i).guid = Guid{raw(guid) + i};
    }
    switch_port_guid_.reset();
    return true;
  }

  bool read_port(Scanner line) {
    if (!line.take("[")) return false;
    const auto number = line.decimal();
    if (!number || !line.take("]")) return false;
    if (line.take("[ext")) line.until("]");
    const auto guid = take_port_guid(line);
    // A shell also prints lines that start with a number in brackets.
    if (!line.rest().starts_with('"')) return false;
    if (!current_) throw lines_.error("a port is listed before any node; the start is missing");

    Node& node = draft_.node(*current_);
    CableEnd end;
    end.at = {*current_,
              static_cast<PortNumber>(lines_.expect(number, "the port", node.ports.size() - 1))};
    const auto peer_id = take_quoted(line);
    if (!peer_id) throw lines_.error("the peer's id has no closing quote; is the file cut short?");
    end.peer_id = *peer_id;
    // Only the short form, which has no port GUIDs, may leave the peer's port out.
    end.peer_port = line.take("[") || guid ? expect_port(line, "the peer's port", limits::max_port)
                                           : PortNumber{1};

    const std::string_view before_name = line.until("\"").value_or(line.rest());
    line.until_last("\"");
    read_link_words(line, end);
    if (!node.is_switch()) {
      Port& port = node.ports[end.at.port];
      port.guid = guid.value_or(port.guid);
      read_address(Scanner(before_name), port);
    }
    draft_.add_cable_end(std::move(end));
    return true;
  }

  Lines lines_;
  FabricDraft draft_{lines_};
  std::optional<NodeId> current_;
  std::optional<Guid> switch_port_guid_;
  std::uint16_t device_id_ = 0;  // of the next node
  // By NodeKind, for nodes that state none: the GUIDs that ibsim would give them.
  std::array<std::uint64_t, 3> next_guids_{0x100000, 0x200000, 0x300000};
};

}  // namespace

Fabric read_nodes(Lines lines) { return NodeReader(lines).read(); }

}  // namespace osmlash::topology
