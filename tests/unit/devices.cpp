#include "tests/unit/devices.h"

#include <random>
#include <utility>

namespace osmlash {
namespace {

Sl2Vl sl2vl_at(const Sl2VlTables& tables, SwitchId sw, PortNumber in, PortNumber out) {
  return tables.switches.empty() ? Sl2Vl{} : tables.switches[sw].at(in, out);
}

// With a row for each in-port, so that each table can be written alone.
Sl2VlTables spelled_out(const SwitchGraph& graph, const Sl2VlTables& tables) {
  Sl2VlTables result{{}, tables.hosts, {}};
  for (const SwitchId sw : graph.switches.ids()) {
    SwitchSl2Vl& own = result.switches.emplace_back();
    for (const PortNumber in : graph.switches[sw].link_at.ids()) {
      own.row_of.push_back(raw(in));
      auto& row = own.rows.emplace_back();
      for (const PortNumber out : graph.switches[sw].link_at.ids()) {
        row.push_back(sl2vl_at(tables, sw, in, out));
      }
    }
  }
  return result;
}

}  // namespace

Devices::Devices(const RoutedFabric& routed, TablesInForce in_force, unsigned seed)
    : state(std::move(in_force)), routed_(&routed) {
  std::mt19937 dice(seed);
  state.tables.sl2vl = spelled_out(routed.graph, state.tables.sl2vl);
  for (const SwitchId sw : std::exchange(state.unknown_sl2vl, {})) {
    for (auto& row : state.tables.sl2vl.switches[sw].rows) {
      for (Sl2Vl& table : row) {
        for (const Sl sl : IdRange<Sl>(0, sl_count)) table.set(sl, static_cast<Vl>(dice() % 2));
      }
    }
  }
}

std::vector<Devices::Write> Devices::writes_of(const Step& step) const {
  const SwitchGraph& graph = routed_->graph;
  std::vector<Write> writes;
  const auto add_entry = [&](SwitchId sw, Lid lid, PortNumber port) {
    if (state.tables.forwarding.at(sw, lid) == port) return;
    writes.emplace_back(
        [=](Devices& devices) { devices.state.tables.forwarding.at(sw, lid) = port; });
  };
  if (const auto* entries = std::get_if<WriteEntries>(&step)) {
    for (const EntryWrite& write : entries->batch) add_entry(write.at, write.lid, write.port);
  } else if (const auto* whole = std::get_if<WriteTables>(&step)) {
    for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
      for (const SwitchId sw : graph.switches.ids())
        add_entry(sw, lid, whole->forwarding.at(sw, lid));
    }
  } else if (const auto* lanes = std::get_if<WriteSl2Vl>(&step)) {
    add_writes(lanes->sl2vl, writes);
  } else if (const auto* multicast = std::get_if<WriteMulticast>(&step)) {
    add_writes(multicast->trees, writes);
  } else if (std::holds_alternative<ActivateCables>(step)) {
    for (const LinkId link : state.inactive) {
      const LinkId back = graph.links[link].reverse;
      if (back < link) continue;
      writes.emplace_back([=](Devices& devices) {
        for (const LinkId one : {link, back}) std::erase(devices.state.inactive, one);
      });
    }
  }
  return writes;
}

void Devices::add_writes(const Sl2VlTables& wanted, std::vector<Write>& writes) const {
  for (const SwitchId sw : routed_->graph.switches.ids()) {
    const auto ports = routed_->graph.switches[sw].link_at.ids();
    for (const PortNumber in : ports) {
      for (const PortNumber out : ports) {
        const Sl2Vl table = sl2vl_at(wanted, sw, in, out);
        if (table == state.tables.sl2vl.switches[sw].at(in, out)) continue;
        writes.emplace_back([=](Devices& devices) {
          devices.state.tables.sl2vl.switches[sw].rows[raw(in)][out] = table;
        });
      }
    }
  }
}

// Each old tree is a group that goes to the new tree of its lowest SL.
void Devices::add_writes(const std::vector<MulticastTree>& wanted,
                         std::vector<Write>& writes) const {
  for (std::size_t group = 0; group < state.tables.multicast.size(); ++group) {
    const MulticastTree& old = state.tables.multicast[group];
    const auto tree = std::ranges::find_if(
        wanted, [&](const MulticastTree& one) { return (one.sls & old.sls & -old.sls) != 0; });
    for (const SwitchId sw : routed_->graph.switches.ids()) {
      if (tree == wanted.end() || tree->ports[sw] == old.ports[sw]) continue;
      writes.emplace_back([=, ports = tree->ports[sw], sls = tree->sls](Devices& devices) {
        devices.state.tables.multicast[group].ports[sw] = ports;
        devices.state.tables.multicast[group].sls &= sls;
      });
    }
  }
}

void Devices::take(const Step& step) {
  for (const Write& write : writes_of(step)) write(*this);
  if (const auto* lanes = std::get_if<WriteSl2Vl>(&step))
    state.tables.sl2vl.hosts = lanes->sl2vl.hosts;
  if (const auto* multicast = std::get_if<WriteMulticast>(&step))
    state.tables.multicast = multicast->trees;
  if (const auto* announced = std::get_if<AnnounceSls>(&step))
    state.tables.path_sls = announced->sls;
}

Tables Devices::on_active_cables() const {
  Tables tables = state.tables;
  for (const LinkId id : state.inactive) {
    const Link& link = routed_->graph.links[id];
    for (const Lid lid : IdRange<Lid>(0, routed_->graph.lid_limit)) {
      PortNumber& port = tables.forwarding.at(link.from, lid);
      if (port == link.from_port) port = no_port;
    }
    for (MulticastTree& tree : tables.multicast) std::erase(tree.ports[link.from], link.from_port);
  }
  return tables;
}

Devices::Fates Devices::fates() const {
  const Tables tables = on_active_cables();
  Fates fates;
  for (const Endpoint& end : routed_->graph.endpoints) {
    for (const Lid lid : end.lids()) {
      for (const SwitchId sw : routed_->graph.switches.ids()) {
        const RouteEnd fate = end_of_route(routed_->fabric, routed_->graph, tables, sw, end, lid);
        if (fate == RouteEnd::Arrives) fates.arriving.emplace(lid, sw);
        if (fate == RouteEnd::Returns) fates.circling.emplace(lid, sw);
      }
    }
  }
  return fates;
}

OracleVerdict Devices::dependencies() const {
  Tables tables = on_active_cables();
  const bool any_sl = tables.path_sls.group_count == 1;
  for (MulticastTree& tree : tables.multicast) tree.sls &= any_sl ? 0b11 : 0xff;
  return brute_force_check(routed_->fabric, routed_->graph, tables,
                           {.unasked_sls = any_sl ? SlSet{0b11} : SlSet{0}}, LostPackets::Travel);
}

void for_each_mix(const Devices& before, const Step& step, unsigned seed,
                  const std::function<void(const Devices&)>& visit) {
  constexpr std::size_t few = 3;
  const std::vector<Devices::Write> writes = before.writes_of(step);
  std::mt19937 dice(seed);
  for (unsigned mix = 0; mix < 1U << std::min(writes.size(), few); ++mix) {
    Devices devices = before;
    const std::size_t lost = dice() % (writes.size() + 1);
    for (std::size_t i = 0; i < writes.size(); ++i) {
      const std::array lands{false, true, i != lost, dice() % 2 == 0};
      if (writes.size() <= few ? (mix >> i & 1) != 0 : lands.at(std::min(mix, 3U)))
        writes[i](devices);
    }
    visit(devices);
  }
}

}  // namespace osmlash
