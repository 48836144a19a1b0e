#include "tests/unit/random_tables.h"

#include <algorithm>
#include <random>

#include "fabric/io/topology.h"

namespace osmlash {
namespace {

class Draws {
 public:
  explicit Draws(unsigned seed) : engine_(seed) {}
  template <class T = unsigned>
  T below(std::size_t limit) {
    return static_cast<T>(engine_() % limit);
  }
  bool one_in(unsigned count) { return below(count) == 0; }

 private:
  std::mt19937 engine_;
};

NodeId add_host(Fabric& fabric, unsigned ports) {
  const std::uint64_t guid = 0x1000 + 4 * fabric.nodes.size();
  const NodeId id = fabric.add_node(NodeKind::Ca, Guid{guid},
                                    "host" + std::to_string(fabric.nodes.size()), ports);
  for (unsigned port = 1; port <= ports; ++port) {
    fabric.nodes[id].ports.at(port).guid = Guid{guid + port};
  }
  return id;
}

NodeId add_switch(Fabric& fabric, unsigned ports) {
  const Guid guid{0x100000 + fabric.nodes.size()};
  const NodeId id = fabric.add_node(NodeKind::Switch, guid,
                                    "switch" + std::to_string(fabric.nodes.size()), ports);
  fabric.nodes[id].ports.front().guid = guid;
  return id;
}

// Cables go between random free ports, which gives islands, parallel cables and self-cabling.
Fabric random_fabric(Draws dice) {
  Fabric fabric;
  for (unsigned left = dice.below(10); left > 0; --left) add_switch(fabric, 3 + dice.below(4));
  for (unsigned left = dice.below(9); left > 0; --left) add_host(fabric, 1 + dice.below(2));
  std::vector<PortRef> free;
  const bool with_lmc = dice.one_in(3);
  for (const NodeId id : fabric.nodes.ids()) {
    for (const PortNumber port : fabric.nodes[id].ports.ids()) {
      if (port != PortNumber{0}) free.push_back({id, port});
      const bool is_end_port = fabric.nodes[id].is_switch() == (port == PortNumber{0});
      if (with_lmc && is_end_port) fabric.port({id, port}).lmc = dice.below<std::uint8_t>(2);
    }
  }
  // Some switches need many hosts, since the checker shares work among those.
  for (unsigned left = free.size() > 8 && dice.one_in(2) ? 3 : 0; left > 0; --left) {
    fabric.connect(free.front(), {add_host(fabric, 1), PortNumber{1}});
    free.erase(free.begin());
  }
  const bool with_narrow_links = dice.one_in(4);
  while (free.size() >= 2) {
    const PortRef a = free.back();
    free.pop_back();
    if (dice.one_in(6)) continue;
    std::swap(free[dice.below(free.size())], free.back());
    fabric.connect(a, free.back());
    if (with_narrow_links && dice.one_in(4)) {
      fabric.port(a).data_vls = fabric.port(free.back()).data_vls = dice.one_in(2) ? 1 : 2;
    }
    free.pop_back();
  }
  assign_missing_lids(fabric);
  return fabric;
}

PathSls random_path_sls(const SwitchGraph& graph, Draws& dice) {
  PathSls sls;
  const unsigned style = dice.below(3);
  if (style == 0) return sls;
  sls.group_of.resize(graph.lid_limit);
  sls.group_count = style == 1 ? graph.lid_limit : graph.switches.size() + 1;
  for (const Endpoint& end : graph.endpoints) {
    for (const Lid lid : end.lids()) {
      sls.group_of[lid] = style == 1 ? raw(lid) : static_cast<std::uint16_t>(raw(end.at));
    }
  }
  sls.by_groups.resize(sls.group_count * sls.group_count);
  const unsigned sls_used = 2U << dice.below(4);
  for (Sl& sl : sls.by_groups) sl = dice.below<Sl>(sls_used);
  return sls;
}

Sl2VlTables random_sl2vl(const SwitchGraph& graph, Draws& dice) {
  Sl2VlTables sl2vl;
  if (dice.one_in(5)) return sl2vl;
  const unsigned vls = 1 + dice.below(dice.one_in(4) ? 9 : 3);
  const unsigned period = 1U << dice.below(5);
  const bool with_drops = dice.one_in(3);
  std::vector<Sl2Vl> palette(1 + dice.below(6));
  for (Sl2Vl& table : palette) {
    for (const Sl sl : IdRange<Sl>(0, sl_count)) {
      const Vl fresh = with_drops && dice.one_in(8) ? drop_vl : dice.below<Vl>(vls);
      table.set(sl, raw(sl) < period ? fresh : table[static_cast<Sl>(raw(sl) % period)]);
    }
  }
  const unsigned most_rows = 1 + dice.below(5);
  for (const Switch& sw : graph.switches) {
    SwitchSl2Vl& own = sl2vl.switches.emplace_back();
    own.rows.assign(1 + dice.below(most_rows), IdVector<PortNumber, Sl2Vl>(sw.link_at.size()));
    for (const PortNumber port : sw.link_at.ids()) {
      own.row_of.push_back(dice.below<std::uint8_t>(own.rows.size()));
      for (auto& row : own.rows) row[port] = palette[dice.below(palette.size())];
    }
  }
  for (const Endpoint& end : graph.endpoints) {
    if (end.is_adapter() && dice.one_in(2))
      sl2vl.hosts[end.port] = palette[dice.below(palette.size())];
  }
  return sl2vl;
}

MulticastTree random_group(const SwitchGraph& graph, Lid mlid, Draws& dice) {
  MulticastTree tree{mlid, static_cast<SlSet>(dice.one_in(2) ? 1U << dice.below(16) : 0xffff), {}};
  for (const Switch& sw : graph.switches) {
    auto& ports = tree.ports.emplace_back();
    for (const PortNumber port : IdRange<PortNumber>(0, sw.link_at.size() + 1)) {
      if (dice.one_in(2)) ports.push_back(port);
    }
  }
  return tree;
}

}  // namespace

ForwardingTables shortest_path_tables(const SwitchGraph& graph) {
  ForwardingTables tables(graph);
  std::vector<PortNumber> choices;
  for (const SwitchId root : graph.switches.ids()) {
    const auto distance = distances_from(graph, root);
    for (const SwitchId sw : graph.switches.ids()) {
      choices.clear();
      for (const LinkId id : graph.links_from(sw)) {
        const Link& link = graph.links[id];
        if (distance[link.to] < distance[sw]) choices.push_back(link.from_port);
      }
      for (const Endpoint& end : graph.endpoints_at(root)) {
        for (const Lid lid : end.lids()) {
          if (sw == root) tables.at(sw, lid) = end.switch_port;
          if (!choices.empty()) tables.at(sw, lid) = choices[raw(lid) % choices.size()];
        }
      }
    }
  }
  return tables;
}

Fabric ring_with_hosts(unsigned switches, unsigned hosts_each) {
  Fabric fabric;
  for (unsigned i = 0; i < switches; ++i) add_switch(fabric, 2 + hosts_each);
  for (unsigned i = 0; i < switches; ++i) {
    fabric.connect({NodeId{i}, PortNumber{1}}, {NodeId{(i + 1) % switches}, PortNumber{2}});
    for (const PortNumber port : IdRange<PortNumber>(3, 3 + hosts_each)) {
      fabric.connect({NodeId{i}, port}, {add_host(fabric, 1), PortNumber{1}});
    }
  }
  assign_missing_lids(fabric);
  return fabric;
}

RandomTables::RandomTables(unsigned seed) : RandomTables(random_fabric(Draws(seed)), seed) {}

RandomTables::RandomTables(Fabric given, unsigned seed) : fabric(std::move(given)), graph(fabric) {
  Draws dice(~seed);
  tables.forwarding = shortest_path_tables(graph);
  const unsigned mistakes = graph.switches.empty() || dice.one_in(2) ? 0 : dice.below(30);
  for (unsigned i = 0; i < mistakes; ++i) {
    tables.forwarding.at(dice.below<SwitchId>(graph.switches.size()),
                         dice.below<Lid>(graph.lid_limit)) =
        dice.below<PortNumber>(dice.one_in(8) ? 256 : 7);
  }
  tables.path_sls = random_path_sls(graph, dice);
  tables.sl2vl = random_sl2vl(graph, dice);
  for (const Lid mlid : IdRange<Lid>(0xc000, 0xc000 + dice.below(3))) {
    tables.multicast.push_back(random_group(graph, mlid, dice));
  }
  const auto some_sls = [&]() -> SlSet {
    return dice.one_in(2) ? 0 : dice.one_in(2) ? 0xffff : dice.below<SlSet>(0x10000);
  };
  traffic = {!dice.one_in(4), dice.one_in(2), dice.one_in(2),
             dice.one_in(2),  some_sls(),     some_sls()};
}

}  // namespace osmlash
