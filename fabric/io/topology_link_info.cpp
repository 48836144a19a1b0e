// iblinkinfo writes a heading for each node and a line for each port. The far end has no GUID:
//
//   Switch: 0x0002c90300001000 leaf:
//        3  1[  ] ==( 4X 25.78125 Gbps Active/  LinkUp)==>  4  1[  ] "host" ( )
//        3  2[  ] ==(                Down/ Polling)==>       [  ] "" ( )
//   CA: host:
//     0x0002c90300002001  4  1[  ] ==( 4X 25.78125 Gbps Active/  LinkUp)==>  3  1[  ] "leaf" ( )
//
// With --line there are no headings, so nothing says which nodes are switches:
//
//   0x0002c90300001000 "  leaf"  3  1[  ] ==( 4X ... )==>  0x0002c90300002001  4  1[  ] "host" ( )
#include <fmt/core.h>

#include <charconv>
#include <map>
#include <set>
#include <tuple>

#include "base/limits.h"
#include "fabric/io/fabric_draft.h"
#include "fabric/io/port_list.h"
#include "fabric/io/topology_formats.h"
#include "fabric/link_rate.h"

namespace osmlash::topology {
namespace {

constexpr PortNumber highest_adapter_port{4};

std::string_view without_padding(std::string_view name) {
  name = Scanner(name).rest();
  return name.substr(0, name.find_last_not_of(" \t") + 1);
}

// Older versions have no colon after "Switch".
std::optional<ListedPort> heading_in(Scanner line) {
  ListedPort node;
  if (line.take("Switch")) {
    line.take(":");
    const auto guid = line.take("0x") ? line.hex() : std::nullopt;
    if (!guid) return std::nullopt;
    node.kind = NodeKind::Switch;
    node.guid = Guid{*guid};
  } else if (line.take("Router:")) {
    node.kind = NodeKind::Router;
  } else if (!line.take("CA:")) {
    return std::nullopt;
  }
  node.name = without_padding(line.until_last(":").value_or(line.rest()));
  return node;
}

class LinkInfoReader {
 public:
  explicit LinkInfoReader(const Lines& lines) : lines_(lines) {}

  Fabric read() && {
    while (auto line = lines_.next()) {
      if (const auto heading = heading_in(*line)) {
        heading_ = heading;
      } else if (const auto near = line->until("==(")) {
        read_port(Scanner(*near), *line);
      } else if (lines_.is_unfinished() && !list_.lines.empty() && starts_a_port(*line)) {
        throw lines_.error("the file is cut short in this line");
      }
    }
    identify_far_ends();
    find_switches();
    list_.add_missing_ends();
    return list_.fabric();
  }

 private:
  // All that a line without GUIDs says about a port.
  using Address = std::tuple<Lid, std::string_view, PortNumber>;
  static Address address_of(const ListedPort& port) { return {port.lid, port.name, port.number}; }

  static bool starts_a_port(Scanner line) { return line.decimal().has_value(); }

  void take_guid(Scanner& text, ListedPort& port) const {
    if (text.take("0x")) port.guid = Guid{lines_.expect(text.hex(), "the GUID")};
  }

  void take_address(Scanner& text, ListedPort& port) const {
    port.lid = unicast_lid_or_none(lines_.expect(text.decimal(), "the LID"));
    port.number =
        static_cast<PortNumber>(lines_.expect(text.decimal(), "the port", limits::max_port));
  }

  // Scanning is at the opening quote, or before it.
  std::string_view take_name(Scanner& text) const {
    const auto name = text.until("\"") ? text.until_last("\"") : std::nullopt;
    if (!name) throw lines_.error("expected a name in plain quotes; is the file cut short?");
    return without_padding(*name);
  }

  static void read_speed(Scanner link, PortLine& line) {
    const auto width = link.decimal();
    if (width && is_link_width(*width)) line.width = static_cast<std::uint8_t>(*width);
    link.take("X");
    const std::string_view word = link.word();
    double gbps = 0;
    std::from_chars(word.data(), word.data() + word.size(), gbps);
    line.speed = link.until("(FDR10") ? lane_speed_named("FDR10") : lane_speed_of_signal(gbps);
  }

  void read_port(Scanner near, Scanner rest) {
    PortLine line(lines_);
    if (near.rest().find('"') != std::string_view::npos) {
      take_guid(near, line.near);
      line.near.name = take_name(near);
    } else if (heading_) {
      line.near = *heading_;
      take_guid(near, line.near);
    }
    if (line.near.guid == Guid{}) {
      throw lines_.error("a port is listed before any node; the start is missing");
    }
    take_address(near, line.near);

    const auto link = rest.until("==>");
    if (!link || rest.rest().empty()) throw lines_.error("the file is cut short in this line");
    read_speed(Scanner(*link), line);
    if (starts_a_port(rest)) {
      ListedPort& far = line.far.emplace();
      take_guid(rest, far);
      take_address(rest, far);
      far.name = take_name(rest);
    }
    list_.add(line);
  }

  // By the line that lists the same cable the other way round, or else by a switch's heading.
  void identify_far_ends() {
    std::map<std::pair<Address, Address>, const ListedPort*> by_cable;
    std::map<std::pair<Lid, std::string_view>, const ListedPort*> switches;
    for (const PortLine& line : list_.lines) {
      const ListedPort& near = line.near;
      if (near.kind == NodeKind::Switch) switches.emplace(std::pair(near.lid, near.name), &near);
      if (!line.far || line.far->guid != Guid{}) continue;
      const auto [first, added] =
          by_cable.emplace(std::pair(address_of(near), address_of(*line.far)), &near);
      if (added || first->second->guid == near.guid) continue;
      throw line.place.error(
          "nodes of one name have no LIDs to tell them apart; run iblinkinfo with --line");
    }
    for (PortLine& line : list_.lines) {
      if (!line.far || line.far->guid != Guid{}) continue;
      ListedPort& far = *line.far;
      const auto back = by_cable.find({address_of(far), address_of(line.near)});
      const auto sw = switches.find({far.lid, far.name});
      const ListedPort* known = back != by_cable.end() ? back->second
                                : sw != switches.end() ? sw->second
                                                       : nullptr;
      if (known != nullptr) {
        far.kind = known->kind;
        far.guid = known->guid;
      } else {
        make_up_adapter(line.place, far);
      }
    }
  }

  // As with --switches-only, which gives no adapter's GUID.
  void make_up_adapter(const Lines& place, ListedPort& far) {
    const bool is_new = far.lid == Lid{0} || made_up_lids_.insert(far.lid).second;
    if (far.number > highest_adapter_port || !is_new) {
      throw place.error(fmt::format(
          "switch \"{}\" is not described: the file is cut short or is from a partial scan",
          far.name));
    }
    far.guid = Guid{last_made_up_guid_ += 0x100};
  }

  // Each port of an adapter has its own GUID, and those of a switch share one.
  void find_switches() {
    std::map<Guid, PortNumber> first_port;
    std::set<Guid> switches;
    const auto for_each_end = [&](auto visit) {
      for (PortLine& line : list_.lines) {
        visit(line.near);
        if (line.far) visit(*line.far);
      }
    };
    for_each_end([&](const ListedPort& port) {
      const PortNumber first = first_port.emplace(port.guid, port.number).first->second;
      if (first != port.number || first > highest_adapter_port) switches.insert(port.guid);
    });
    for_each_end([&](ListedPort& port) {
      if (!heading_ && switches.contains(port.guid)) port.kind = NodeKind::Switch;
    });
  }

  Lines lines_;
  PortList list_;
  std::optional<ListedPort> heading_;
  std::set<Lid> made_up_lids_;
  std::uint64_t last_made_up_guid_ = 0x100000;
};

}  // namespace

Fabric read_link_info(Lines lines) { return LinkInfoReader(lines).read(); }

}  // namespace osmlash::topology
