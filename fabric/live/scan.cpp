#include "fabric/live/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "base/progress.h"
#include "fabric/io/node_names.h"
#include "fabric/live/discovery.h"
#include "fabric/live/sa_queries.h"

namespace osmlash {
namespace {

// Copies one switch's tables, and those of its hosts, into the subnet's.
class SwitchReader {
 public:
  SwitchReader(const MadPort& port, const NodeAccess& access, SwitchId id, RoutingDumps& subnet)
      : port_(port),
        access_(access),
        id_(id),
        subnet_(subnet),
        node_(subnet.fabric.nodes[subnet.graph.switches[id].node]) {}

  void read_forwarding() {
    constexpr std::size_t block_size = 64;
    const std::size_t limit =
        std::min<std::size_t>(subnet_.graph.lid_limit, access_.highest_lid + 1);
    const auto blocks = require(IB_ATTR_LINEARFORWTBL, 0, limit, block_size);
    for (const Lid lid : IdRange<Lid>(1, limit)) {
      subnet_.tables.forwarding.at(id_, lid) =
          PortNumber{blocks[raw(lid) / block_size].data[raw(lid) % block_size]};
    }
  }

  // A block has 32 groups, and for each a mask of 16 ports.
  void read_multicast(std::map<Lid, MulticastTree>& trees) {
    for (unsigned position = 0; position * 16 < node_.ports.size(); ++position) {
      const auto blocks =
          require(IB_ATTR_MULTICASTFORWTBL, position << 28, access_.multicast_lids, 32);
      for (unsigned group = 0; group < access_.multicast_lids; ++group) {
        const unsigned mask = word_at(blocks, group);
        if (mask == 0) continue;
        add_branches(trees[static_cast<Lid>(IB_MIN_MCAST_LID + group)], position * 16, mask);
      }
    }
  }

  void read_sl2vl() {
    SwitchSl2Vl& tables = subnet_.tables.sl2vl.switches[id_];
    tables.row_of.resize(node_.ports.size());
    for (const PortNumber in : node_.ports.ids()) {
      if (in != PortNumber{0} && !node_.ports[in].peer) continue;
      IdVector<PortNumber, Sl2Vl> row = read_sl2vl_row(in);
      const auto same = std::ranges::find(tables.rows, row);
      tables.row_of[in] = static_cast<std::uint8_t>(same - tables.rows.begin());
      if (same == tables.rows.end()) tables.rows.push_back(std::move(row));
    }
  }

  // A host's table decides only whether its packets are dropped at once, never where they wait.
  void read_hosts_sl2vl(std::vector<PortRef>& unknown) {
    for (const Endpoint& end : subnet_.graph.endpoints_at(id_)) {
      if (!end.is_adapter()) continue;
      const Reply reply = ask_end_port(end, IB_ATTR_SLVL_TABLE, {0U}).front();
      if (const auto table = sl2vl_in(reply, end.port)) {
        subnet_.tables.sl2vl.hosts[end.port] = *table;
      } else {
        unknown.push_back(end.port);
      }
    }
  }

  void read_pkeys(const IdVector<NodeId, NodeAccess>& access, Memberships& members) const {
    constexpr std::size_t block_size = 32;
    for (const Endpoint& end : subnet_.graph.endpoints_at(id_)) {
      const std::size_t count = access[end.port.node].pkeys;
      const auto blocks = ask_end_port(end, IB_ATTR_PKEY_TBL, blocks_for(0, count, block_size));
      const auto answered = [](const Reply& reply) { return reply.kind == ReplyKind::Answered; };
      if (count == 0 || !std::ranges::all_of(blocks, answered)) continue;
      PKeys pkeys;
      for (std::size_t i = 0; i < count; ++i) pkeys.insert(word_at(blocks, i));
      members.add(end, pkeys);
    }
  }

 private:
  // For tables of 32 two-byte entries in each block.
  static std::uint16_t word_at(const std::vector<Reply>& blocks, std::size_t position) {
    const std::uint8_t* entry = &blocks[position / 32].data[position % 32 * 2];
    return static_cast<std::uint16_t>(entry[0] << 8 | entry[1]);
  }

  // As many consecutive blocks as hold the entries.
  static std::vector<unsigned> blocks_for(unsigned first, std::size_t entries, std::size_t size) {
    std::vector<unsigned> blocks((entries + size - 1) / size);
    std::iota(blocks.begin(), blocks.end(), first);
    return blocks;
  }

  // A host answers for the port that the request came in on.
  std::vector<Reply> ask_end_port(const Endpoint& end, unsigned attribute,
                                  const std::vector<unsigned>& modifiers) const {
    ib_portid_t route = access_.route;
    if (end.is_adapter()) {
      if (route.drpath.cnt + 1 >= IB_SUBNET_PATH_HOPS_MAX) {
        return std::vector<Reply>(modifiers.size());
      }
      route.drpath.p[++route.drpath.cnt] = raw(end.switch_port);
    }
    return port_.ask_node(route, attribute, modifiers);
  }

  // A port with one VL need not have the table, and then uses VL0.
  std::optional<Sl2Vl> sl2vl_in(const Reply& reply, PortRef out) const {
    Sl2Vl table;
    if (reply.kind != ReplyKind::Answered) {
      const bool needs_none =
          reply.kind == ReplyKind::Refused && subnet_.fabric.port(out).data_vls == 1;
      return needs_none ? std::optional(table) : std::nullopt;
    }
    for (unsigned sl = 0; sl < sl_count; ++sl) {
      const unsigned both = reply.data[sl / 2];
      table.set(static_cast<Sl>(sl), static_cast<Vl>(sl % 2 == 0 ? both >> 4 : both & 15));
    }
    return table;
  }

  IdVector<PortNumber, Sl2Vl> read_sl2vl_row(PortNumber in) {
    std::vector<unsigned> turns;
    for (const PortNumber out : node_.ports.ids()) {
      if (node_.ports[out].peer) turns.push_back(unsigned{raw(in)} << 8 | raw(out));
    }
    const std::vector<Reply> replies = ask(IB_ATTR_SLVL_TABLE, turns);
    IdVector<PortNumber, Sl2Vl> row(node_.ports.size());
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const PortRef out{subnet_.graph.switches[id_].node, static_cast<PortNumber>(turns[i] & 255)};
      if (const auto table = sl2vl_in(replies[i], out)) {
        row[out.port] = *table;
      } else if (out.port != in) {  // no packet turns back, so a switch need not have that table
        subnet_.tables.sl2vl.unknown.insert(out);
      }
    }
    return row;
  }

  void add_branches(MulticastTree& tree, unsigned first_port, unsigned mask) {
    tree.ports.resize(subnet_.graph.switches.size());
    for (unsigned port = first_port; mask != 0 && port < node_.ports.size(); ++port, mask >>= 1) {
      if ((mask & 1) != 0) tree.ports[id_].push_back(static_cast<PortNumber>(port));
    }
  }

  void fail_on(ReplyKind kind, const std::vector<Reply>& replies, unsigned attribute) const {
    if (std::ranges::find(replies, kind, &Reply::kind) == replies.end()) return;
    throw std::runtime_error(
        fmt::format("switch {} {} {} a request for attribute {:#x}", node_.name, hex_of(node_.guid),
                    kind == ReplyKind::Silent ? "did not answer" : "refused", attribute));
  }

  std::vector<Reply> ask(unsigned attribute, const std::vector<unsigned>& modifiers) const {
    std::vector<Reply> replies = port_.ask_node(access_.route, attribute, modifiers);
    fail_on(ReplyKind::Silent, replies, attribute);
    return replies;
  }

  std::vector<Reply> require(unsigned attribute, unsigned first_block, std::size_t entries,
                             std::size_t block_size) const {
    std::vector<Reply> replies = ask(attribute, blocks_for(first_block, entries, block_size));
    fail_on(ReplyKind::Refused, replies, attribute);
    return replies;
  }

  const MadPort& port_;
  const NodeAccess& access_;
  SwitchId id_;
  RoutingDumps& subnet_;
  const Node& node_;
};

template <class Ports>
void note_unknown_sl2vl(const Ports& ports, std::string_view whose, std::string_view consequence,
                        RoutingDumps& subnet) {
  if (ports.empty()) return;
  subnet.not_checked.push_back(fmt::format(
      "{} ports that did not give their SL2VL tables: {}, such as {}. {}.", whose, ports.size(),
      Labels(subnet.fabric, subnet.graph).of(*ports.begin()), consequence));
}

void read_switches(const MadPort& port, const IdVector<NodeId, NodeAccess>& access,
                   Memberships& members, RoutingDumps& subnet) {
  std::vector<PortRef> unknown_hosts;
  subnet.tables.forwarding = ForwardingTables(subnet.graph);
  subnet.tables.sl2vl.switches.resize(subnet.graph.switches.size());
  std::map<Lid, MulticastTree> trees;
  Progress progress("Reading the switches' tables", subnet.graph.switches.size());
  for (const SwitchId id : subnet.graph.switches.ids()) {
    SwitchReader reader(port, access[subnet.graph.switches[id].node], id, subnet);
    reader.read_forwarding();
    reader.read_multicast(trees);
    reader.read_sl2vl();
    reader.read_hosts_sl2vl(unknown_hosts);
    reader.read_pkeys(access, members);
    progress.advance();
  }
  note_unknown_sl2vl(subnet.tables.sl2vl.unknown, "Switch", "No packet is followed through them",
                     subnet);
  note_unknown_sl2vl(unknown_hosts, "Host", "They may drop some SLs", subnet);
  for (auto& [mlid, tree] : trees) {
    tree.mlid = mlid;
    subnet.tables.multicast.push_back(std::move(tree));
  }
  subnet.has_sl2vl = subnet.has_multicast = true;
}

// Mellanox's switches from SwitchX on have a vendor's attribute, whose lowest bit says "enabled".
void ask_for_adaptive_routing(const MadPort& port, const IdVector<NodeId, NodeAccess>& access,
                              RoutingDumps& subnet) {
  constexpr std::array<unsigned, 6> capable_devices{0xc738, 0xcb20, 0xcf08, 0xd2f0, 0xd2f2, 0xd2f4};
  constexpr unsigned adaptive_routing_info = 0xff20;
  constexpr std::array<unsigned, 1> in_force{0};
  std::size_t enabled = 0;
  for (const Switch& sw : subnet.graph.switches) {
    const Node& node = subnet.fabric.nodes[sw.node];
    if (std::ranges::count(capable_devices, node.device_id) == 0) continue;
    const Reply reply =
        port.ask_node(access[sw.node].route, adaptive_routing_info, in_force).front();
    if (reply.kind == ReplyKind::Answered && (reply.data[3] & 1U) != 0) ++enabled;
    if (reply.kind != ReplyKind::Silent) continue;
    subnet.not_checked.push_back(
        fmt::format("Adaptive routing is not checked: switch {} {} did not tell whether it is on.",
                    node.name, hex_of(node.guid)));
    break;
  }
  subnet.note_adaptive_routing(enabled);
}

}  // namespace

Fabric scan_fabric(const ScanOptions& options) { return discover(options).fabric; }

RoutingDumps scan_subnet(const ScanOptions& options) {
  Discovery found = discover(options);
  RoutingDumps subnet(std::move(found.fabric));
  subnet.not_checked = std::move(found.not_checked);
  const MadPort port(options);
  Memberships members(subnet.graph);
  read_switches(port, found.access, members, subnet);
  ask_for_adaptive_routing(port, found.access, subnet);
  ask_for_sls(port, found.sa, members, options.all_paths, subnet);
  return subnet;
}

}  // namespace osmlash
