// ibdiagnet2.db_csv is a series of tables, each with its own header. These are read:
//
//   START_NODES     NodeDesc,NumPorts,NodeType,...,NodeGUID,PortGUID,DeviceID,...
//   START_PORTS     NodeGuid,PortGuid,PortNum,...,LID,...,LinkWidthActv,...,LinkSpeedActv,LMC,...
//   START_LINKS     NodeGuid1,PortNum1,NodeGuid2,PortNum2
//   START_AR_INFO   NodeGUID,e,...
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/limits.h"
#include "fabric/io/fabric_draft.h"
#include "fabric/io/topology_formats.h"

namespace osmlash::topology {
namespace {

// ibdiagnet does not escape a quote in a description, so only one before a comma ends the field.
void split_csv_row(std::string_view row, std::vector<std::string_view>& fields) {
  fields.clear();
  for (Scanner line(row); !line.rest().empty();) {
    const bool is_quoted = line.take("\"");
    auto field = line.until(is_quoted ? "\"," : ",");
    if (!field && is_quoted) field = line.until_last("\"");
    const std::string_view text = field.value_or(line.rest());
    fields.push_back(is_quoted ? text : text.substr(0, text.find_last_not_of(" \t") + 1));
    if (!field) break;
  }
}

// A byte each for PortInfo's speed, its extended speed, the vendor's, and the second extended one.
LaneSpeed lane_speed_of_db_code(std::uint64_t code) {
  if (code == 0) return {};
  if (code == 1U << 16) return lane_speed_named("FDR10");
  if (code == 1U << 24) return lane_speed_named("XDR");
  if (code > 0xfff) return {};
  return {lane_mbps_of_masks(code & 7U, static_cast<unsigned>(code >> 8))};
}

class DatabaseReader {
 public:
  explicit DatabaseReader(const Lines& lines) : lines_(lines) {}

  Database read() && {
    while (auto line = lines_.next()) {
      if (section_.empty()) {
        if (line->take("START_") || line->take("\"START_")) start_section(*line);
      } else if (line->take("END_" + section_) || line->take("\"END_" + section_)) {
        section_.clear();
      } else if (read_row_ != nullptr && !line->take("#")) {
        take_row(line->rest());
      }
    }
    if (!section_.empty() && has_nodes_)
      throw lines_.error("the file is cut short in its table " + section_);
    database_.fabric = draft_.finish();
    if (has_nodes_ && !(has_ports_ && has_links_)) {
      throw lines_.error("the file has no table of PORTS or none of LINKS; is it cut short?");
    }
    settle_links();
    return std::move(database_);
  }

 private:
  void start_section(Scanner line) {
    section_ = line.rest().substr(0, line.rest().find_first_of("\",; \t"));
    header_.clear();
    read_row_ = nullptr;
    if (section_ == "NODES") {
      read_row_ = &DatabaseReader::read_node;
      has_nodes_ = true;
    } else if (section_ == "PORTS") {
      read_row_ = &DatabaseReader::read_port;
      has_ports_ = true;
    } else if (section_ == "LINKS") {
      read_row_ = &DatabaseReader::read_link;
      has_links_ = true;
    } else if (section_ == "AR_INFO") {
      read_row_ = &DatabaseReader::read_adaptive_routing;
      database_.adaptive_switches = 0;
    }
  }

  void take_row(std::string_view row) {
    split_csv_row(row, fields_);
    if (std::ranges::all_of(fields_, &std::string_view::empty)) return;
    if (header_.empty()) {
      header_.assign(fields_.begin(), fields_.end());
    } else {
      (this->*read_row_)();
    }
  }

  // The spelling of GUID differs from table to table.
  std::optional<std::string_view> text(const char* column) const {
    const auto found = std::ranges::find_if(
        header_, [&](const std::string& name) { return strcasecmp(name.c_str(), column) == 0; });
    const auto index = static_cast<std::size_t>(found - header_.begin());
    if (found == header_.end() || index >= fields_.size()) return std::nullopt;
    return fields_[index];
  }
  // None where ibdiagnet could not tell.
  std::optional<std::uint64_t> number(const char* column) const {
    const std::string_view cell = text(column).value_or("");
    if (cell.empty() || cell == "N/A" || cell == "-1") return std::nullopt;
    Scanner digits(cell);
    const auto value = digits.number();
    if (value && digits.rest().empty()) return value;
    throw lines_.error(fmt::format("{} is \"{}\", which is no whole number", column, cell));
  }
  std::uint64_t required(const char* column, std::uint64_t highest = UINT64_MAX) const {
    if (!text(column)) {
      throw lines_.error(fmt::format(
          "this row of {} has no column {}; is it cut short, or not separated by commas?", section_,
          column));
    }
    return lines_.expect(number(column), column, highest);
  }

  static std::string id_of(std::uint64_t guid) { return fmt::format("{:#018x}", guid); }

  PortRef port_in(const char* guid_column, const char* port_column) {
    const std::string id = id_of(required(guid_column));
    const auto node = draft_.find(id);
    if (!node) throw lines_.error(id + " is not in the table of NODES");
    const std::size_t highest = draft_.node(*node).ports.size() - 1;
    return {*node, static_cast<PortNumber>(required(port_column, highest))};
  }
  Port& port(PortRef at) { return draft_.node(at.node).ports[at.port]; }

  void read_node() {
    const std::uint64_t guid = required("NodeGUID");
    const std::uint64_t type = required("NodeType", 3);
    const NodeKind kind = type == 2   ? NodeKind::Switch
                          : type == 3 ? NodeKind::Router
                                      : NodeKind::Ca;
    const auto ports = static_cast<unsigned>(required("NumPorts", limits::max_port));
    Node& node = draft_.node(
        draft_.add_node(id_of(guid), kind, Guid{guid}, text("NodeDesc").value_or(""), ports));
    node.device_id = static_cast<std::uint16_t>(number("DeviceID").value_or(0));
    for (Port& unlisted : node.ports) unlisted.mbps = 0;
    if (node.is_switch()) node.ports.front().guid = Guid{number("PortGUID").value_or(guid)};
  }

  void read_port() {
    const PortRef at = port_in("NodeGuid", "PortNum");
    Port& listed = port(at);
    if (!draft_.node(at.node).is_switch() || at.port == PortNumber{0}) {
      listed.guid = Guid{required("PortGuid")};
      listed.lid = unicast_lid_or_none(required("LID"));
      listed.lmc = static_cast<std::uint8_t>(lines_.expect(number("LMC").value_or(0), "LMC", 7));
    }
    const auto width = number("LinkWidthActv");
    listed.width = width_of_mask(width.value_or(0) & 31U);
    if (width) set_lane_speed(listed, lane_speed_of_db_code(number("LinkSpeedActv").value_or(0)));
    if (const std::uint64_t code = number("OpVLs").value_or(0); code != 0) {
      listed.data_vls = data_vls_of_code(code);
    }
  }

  void read_link() {
    const PortRef a = port_in("NodeGuid1", "PortNum1");
    const PortRef b = port_in("NodeGuid2", "PortNum2");
    if (a.port == PortNumber{0} || b.port == PortNumber{0} || a == b) {
      throw lines_.error("a cable must join two ports other than port 0");
    }
    if (port(a).peer.value_or(b) != b || port(b).peer.value_or(a) != a) {
      throw lines_.error("an earlier line cables one of these ports elsewhere");
    }
    port(a).peer = b;
    port(b).peer = a;
  }

  // Where the column for "enabled" is missing, a listed switch may well be.
  void read_adaptive_routing() {
    if (number("e") != 0U)
      database_.adaptive_switches = database_.adaptive_switches.value_or(0) + 1;
  }

  // A link runs at what both of its ends can do.
  void settle_links() {
    Fabric& fabric = database_.fabric;
    for (Node& node : fabric.nodes) {
      for (Port& near : node.ports) {
        if (!near.peer) continue;
        const Port& far = fabric.port(*near.peer);
        near.data_vls = std::min(near.data_vls, far.data_vls);
        if (far.mbps == 0 || (near.mbps != 0 && comparable_mbps(near) <= comparable_mbps(far)))
          continue;
        near.width = far.width;
        near.mbps = far.mbps;
        near.is_fdr10 = far.is_fdr10;
      }
    }
  }

  Lines lines_;
  FabricDraft draft_{lines_};
  Database database_;
  std::string section_;
  void (DatabaseReader::*read_row_)() = nullptr;
  std::vector<std::string> header_;
  std::vector<std::string_view> fields_;
  bool has_nodes_ = false;
  bool has_ports_ = false;
  bool has_links_ = false;
};

}  // namespace

Database read_database(Lines lines) { return DatabaseReader(lines).read(); }

}  // namespace osmlash::topology
