#include "verify/route_tree.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace osmlash::verify {
namespace {

bool fits(const SwitchSl2Vl& sl2vl, std::size_t port_count) {
  return sl2vl.row_of.size() >= port_count &&
         std::all_of(sl2vl.row_of.begin(), sl2vl.row_of.end(),
                     [&](std::size_t row) { return row < sl2vl.rows.size(); }) &&
         std::ranges::all_of(sl2vl.rows, [&](const auto& row) { return row.size() >= port_count; });
}

}  // namespace

void require_matching_shape(const SwitchGraph& graph, const Tables& tables) {
  const auto require = [](bool holds, const std::string& part) {
    if (!holds) throw std::invalid_argument("the " + part + " do not belong to this fabric");
  };
  const std::size_t count = graph.switches.size();
  require(count == 0 || (tables.forwarding.lid_limit() >= graph.lid_limit &&
                         tables.forwarding.toward(Lid{0}).size() == count),
          "forwarding tables");
  const PathSls& sls = tables.path_sls;
  require(
      sls.group_count > 0 && sls.by_groups.size() == sls.group_count * sls.group_count &&
          std::ranges::all_of(sls.group_of, [&](auto group) { return group < sls.group_count; }),
      "path SLs");
  const auto& sl2vl = tables.sl2vl.switches;
  require(sl2vl.empty() || sl2vl.size() == count, "SL2VL tables");
  for (const SwitchId sw : sl2vl.ids()) {
    if (!fits(sl2vl[sw], graph.switches[sw].link_at.size())) require(false, "SL2VL tables");
  }
  require(
      std::ranges::all_of(tables.multicast,
                          [&](const MulticastTree& tree) { return tree.ports.size() == count; }),
      "multicast trees");
}

Wiring::Wiring(const SwitchGraph& graph) {
  for (const Switch& sw : graph.switches) stride_ = std::max(stride_, sw.link_at.size() + 1);
  hops_.assign(graph.switches.size() * stride_, {static_cast<SwitchId>(graph.switches.size())});
  const auto index_at = [&](SwitchId sw, LinkId link) {
    return static_cast<std::uint8_t>(raw(link) - graph.switches[sw].first_link);
  };
  for (const LinkId id : graph.links.ids()) {
    const Link& link = graph.links[id];
    hops_[raw(link.from) * stride_ + raw(link.from_port)] = {link.to, index_at(link.from, id),
                                                             index_at(link.to, link.reverse),
                                                             link.from_port, link.to_port};
  }
}

// Each array has one more entry, for "no switch".
RouteTree::RouteTree(const SwitchGraph& graph, const Wiring& wiring,
                     const ForwardingTables& forwarding)
    : graph_(graph),
      wiring_(wiring),
      forwarding_(forwarding),
      hops_(graph.switches.size() + 1),
      feeders_(hops_.size()),
      depths_(hops_.size(), UINT32_MAX),
      delivers_(hops_.size()),
      order_(hops_.size()) {}

void RouteTree::follow(const Endpoint& destination, Lid lid) {
  const std::span<const PortNumber> ports = forwarding_.toward(lid);
  std::size_t descents = 0;
  for (const SwitchId sw : graph_.switches.ids()) {
    const Hop hop = wiring_.hop(sw, ports[raw(sw)]);
    hops_[sw] = hop;
    descents += depths_[hop.next] < depths_[sw] ? 1 : 0;
  }
  const SwitchId root = destination.at;
  const bool root_delivers = ports[raw(root)] == destination.switch_port;
  // The LIDs of one switch mostly have paths of equal lengths, and then one order serves them all.
  if (depths_root_ != root || !root_delivers || descents + 1 != ports.size()) {
    reorder(root, root_delivers);
  }
  hops_[root].link_index = static_cast<std::uint8_t>(graph_.switches[root].link_count);
  hops_[root].port = destination.switch_port;
}

void RouteTree::reorder(SwitchId root, bool root_delivers) {
  const std::size_t count = graph_.switches.size();
  const auto nowhere = static_cast<SwitchId>(count);
  std::ranges::fill(feeders_, 0);
  for (const SwitchId sw : graph_.switches.ids()) ++feeders_[hops_[sw].next];
  const bool only_root_ends = root_delivers && feeders_[nowhere] == 1;
  ++feeders_[nowhere];  // so that it is never sorted
  const std::size_t sorted = sort_upstream_first();

  all_deliver_ = only_root_ends && sorted == count;
  branch_count_ = count - 1;
  depths_root_ = no_switch;
  if (!all_deliver_) {
    keep_delivering(sorted, root, root_delivers);
  } else if (graph_.switches[root].host_count > 2) {
    sort_deepest_first(root);
  }
}

// A counting sort.
void RouteTree::sort_deepest_first(SwitchId root) {
  depths_root_ = root;
  depths_[root] = 0;
  std::vector<std::uint32_t>& ends = feeders_;  // by depth; all zero after a complete sort
  for (std::size_t i = branch_count_; i-- > 0;) {
    ++ends[depths_[order_[i]] = depths_[hops_[order_[i]].next] + 1];
  }
  auto position = static_cast<std::uint32_t>(branch_count_ + 1);
  for (std::size_t depth = 0; position > 0; ++depth) {
    position -= std::exchange(ends[depth], position) + (depth == 0 ? 1 : 0);
  }
  for (const SwitchId sw : graph_.switches.ids()) order_[--ends[depths_[sw]]] = sw;
}

// Leaves out the switches on a forwarding loop. It has no branch that depends on the tables, as
// those would be mispredicted.
std::size_t RouteTree::sort_upstream_first() {
  std::size_t count = 0;
  for (const SwitchId sw : graph_.switches.ids()) {
    order_[count] = sw;
    count += feeders_[sw] == 0 ? 1 : 0;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const SwitchId next = hops_[order_[i]].next;
    order_[count] = next;
    count += --feeders_[next] == 0 ? 1 : 0;
  }
  return count;
}

void RouteTree::keep_delivering(std::size_t sorted, SwitchId root, bool root_delivers) {
  std::ranges::fill(delivers_, 0);
  for (std::size_t i = sorted; root_delivers && i-- > 0;) {
    delivers_[order_[i]] = order_[i] == root ? 1 : delivers_[hops_[order_[i]].next];
  }
  branch_count_ = 0;
  for (std::size_t i = 0; i < sorted; ++i) {
    if (delivers_[order_[i]] != 0 && order_[i] != root) order_[branch_count_++] = order_[i];
  }
}

}  // namespace osmlash::verify
