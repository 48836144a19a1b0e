#include "fabric/live/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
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
        const std::uint8_t* entry = &blocks[group / 32].data[group % 32 * 2];
        const unsigned mask = unsigned{entry[0]} << 8 | entry[1];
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

  // A host answers for the port that the request came in on.
  void read_hosts_sl2vl() {
    for (const Endpoint& end : subnet_.graph.endpoints_at(id_)) {
      ib_portid_t route = access_.route;
      if (!end.is_adapter() || route.drpath.cnt + 1 >= IB_SUBNET_PATH_HOPS_MAX) continue;
      route.drpath.p[++route.drpath.cnt] = raw(end.switch_port);
      const Reply reply = port_.ask_node(route, IB_ATTR_SLVL_TABLE, std::array{0U}).front();
      subnet_.tables.sl2vl.hosts[end.port] = sl2vl_in(reply);
      if (reply.kind != ReplyKind::Silent) continue;
      subnet_.not_checked.push_back(
          fmt::format("The host with LID {} did not give its SL2VL table.", raw(end.base_lid)));
    }
  }

 private:
  // A port with one VL need not have the table, and then uses VL0.
  static Sl2Vl sl2vl_in(const Reply& reply) {
    Sl2Vl table;
    for (unsigned sl = 0; sl < sl_count && reply.kind == ReplyKind::Answered; ++sl) {
      const unsigned both = reply.data[sl / 2];
      table.set(static_cast<Sl>(sl), static_cast<Vl>(sl % 2 == 0 ? both >> 4 : both & 15));
    }
    return table;
  }

  IdVector<PortNumber, Sl2Vl> read_sl2vl_row(PortNumber in) const {
    std::vector<unsigned> turns;
    for (const PortNumber out : node_.ports.ids()) {
      if (node_.ports[out].peer) turns.push_back(unsigned{raw(in)} << 8 | raw(out));
    }
    const std::vector<Reply> replies = ask(IB_ATTR_SLVL_TABLE, turns);
    IdVector<PortNumber, Sl2Vl> row(node_.ports.size());
    for (std::size_t i = 0; i < turns.size(); ++i) {
      row[static_cast<PortNumber>(turns[i] & 255)] = sl2vl_in(replies[i]);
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

  // As many consecutive blocks as hold the entries.
  std::vector<Reply> require(unsigned attribute, unsigned first_block, std::size_t entries,
                             std::size_t block_size) const {
    std::vector<unsigned> blocks((entries + block_size - 1) / block_size);
    std::iota(blocks.begin(), blocks.end(), first_block);
    std::vector<Reply> replies = ask(attribute, blocks);
    fail_on(ReplyKind::Refused, replies, attribute);
    return replies;
  }

  const MadPort& port_;
  const NodeAccess& access_;
  SwitchId id_;
  RoutingDumps& subnet_;
  const Node& node_;
};

void read_switches(const MadPort& port, const IdVector<NodeId, NodeAccess>& access,
                   RoutingDumps& subnet) {
  subnet.tables.forwarding = ForwardingTables(subnet.graph);
  subnet.tables.sl2vl.switches.resize(subnet.graph.switches.size());
  std::map<Lid, MulticastTree> trees;
  Progress progress("Reading the switches' tables", subnet.graph.switches.size());
  for (const SwitchId id : subnet.graph.switches.ids()) {
    SwitchReader reader(port, access[subnet.graph.switches[id].node], id, subnet);
    reader.read_forwarding();
    reader.read_multicast(trees);
    reader.read_sl2vl();
    reader.read_hosts_sl2vl();
    progress.advance();
  }
  for (auto& [mlid, tree] : trees) {
    tree.mlid = mlid;
    subnet.tables.multicast.push_back(std::move(tree));
  }
  subnet.has_sl2vl = subnet.has_multicast = true;
}

}  // namespace

RoutingDumps scan_subnet(const ScanOptions& options) {
  Discovery found = discover(options);
  RoutingDumps subnet(std::move(found.fabric));
  subnet.not_checked = std::move(found.not_checked);
  const MadPort port(options);
  read_switches(port, found.access, subnet);
  ask_for_sls(port, found.sa, options.all_paths, subnet);
  return subnet;
}

}  // namespace osmlash
