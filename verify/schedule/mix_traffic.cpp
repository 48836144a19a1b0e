// A packet that does not circle meets each switch once, so whatever way it can take through old and
// new entries together is its way in some mix. One pass over both therefore covers all mixes.
#include "verify/schedule/mix_traffic.h"

namespace osmlash::verify {
namespace {

void load_before(RouteBlock& routes, const EntryState& entries, std::span<const Destination> block,
                 std::span<const LinkId> inactive) {
  std::vector<const PortNumber*> columns;
  columns.reserve(block.size());
  for (const Destination& to : block) columns.push_back(entries.before(to.lid).data());
  routes.load(block, columns);
  routes.close(inactive);
}

// Calls visit(switch, port) for each entry that differs. Most stretches have none.
template <class Visit>
void for_each_new_entry(std::span<const PortNumber> before, std::span<const PortNumber> after,
                        Visit visit) {
  constexpr std::size_t stretch = 16;
  for (std::size_t first = 0; first < before.size(); first += stretch) {
    const std::size_t last = std::min(first + stretch, before.size());
    if (last - first == stretch && std::memcmp(&before[first], &after[first], stretch) == 0)
      continue;
    for (const SwitchId sw : IdRange<SwitchId>(first, last)) {
      if (before[raw(sw)] != after[raw(sw)]) visit(sw, after[raw(sw)]);
    }
  }
}

void add_gains(const LidsBySwitch& before, const LidsBySwitch& after,
               std::span<const Destination> block, std::set<Lid>& lids) {
  LidSet gained;
  for (const SwitchId sw : after.ids()) gained |= after[sw] - before[sw];
  for (; gained.any(); gained.erase(gained.first())) lids.insert(block[gained.first()].lid);
}

bool has_any(const LidsBySwitch& lids) { return std::ranges::any_of(lids, &LidSet::any); }

}  // namespace

MixTraffic::MixTraffic(const RoutedFabric& goal, Sl2VlTables sl2vl, PathSls sls,
                       const Traffic& traffic, unsigned threads)
    : tables_{goal.tables.forwarding.shared(), std::move(sls), std::move(sl2vl), {}},
      traffic_(traffic),
      subnet_(goal.fabric, goal.graph, tables_, traffic_),
      workers_(subnet_, threads),
      nobody_(goal.graph.switches.size()) {}

void MixTraffic::send_multicast(const Moment& moment, DependencyGraph& dependencies) {
  workers_.share(moment.multicast.size(), 0, [&](Worker& worker, std::size_t number) {
    MulticastTree tree = moment.multicast[number];
    for (const LinkId id : moment.inactive.first(moment.activates ? 0 : moment.inactive.size())) {
      const Link& link = subnet_.graph.links[id];
      std::erase(tree.ports[link.from], link.from_port);
    }
    worker.flow.send(tree, dependencies);
  });
}

void MixTraffic::send_before(const EntryState& entries, std::span<const Destination> destinations,
                             std::span<const LinkId> inactive, DependencyGraph& dependencies) {
  workers_.share(block_count(destinations), destinations.size(),
                 [&](Worker& worker, std::size_t n) {
                   load_before(worker.block, entries, block_of(destinations, n), inactive);
                   worker.flow.send(worker.block, nobody_, dependencies);
                 });
}

void MixTraffic::send_mixed(const EntryState& entries, std::span<const Destination> destinations,
                            const Moment& moment, DependencyGraph& dependencies,
                            EntryFaults& faults) {
  std::vector<EntryFaults> found(block_count(destinations));
  workers_.share(found.size(), destinations.size(), [&](Worker& worker, std::size_t n) {
    found[n] = load_mixes(worker.block, entries, block_of(destinations, n), moment);
    worker.flow.send(worker.block, nobody_, dependencies);
  });
  for (EntryFaults& in_block : found) {
    faults.circling.merge(in_block.circling);
    faults.stranded.merge(in_block.stranded);
  }
}

EntryFaults MixTraffic::load_mixes(RouteBlock& routes, const EntryState& entries,
                                   std::span<const Destination> block, const Moment& moment) const {
  EntryFaults faults;
  load_before(routes, entries, block, moment.inactive);
  const LidsBySwitch undelivered_before = routes.undelivered();
  if (moment.activates) load_before(routes, entries, block, {});
  for (std::size_t at = 0; at < block.size(); ++at) {
    const Lid lid = block[at].lid;
    for_each_new_entry(entries.before(lid), entries.after(lid), [&](SwitchId sw, PortNumber port) {
      routes.add_entry(sw, at, port);
      // A cable from a switch to itself is no link, but a packet that takes it comes back.
      if (subnet_.graph.link_at(sw, port) != no_link) return;
      const NodeId node = subnet_.graph.switches[sw].node;
      const auto& ports = subnet_.lanes.fabric.nodes[node].ports;
      const auto peer = raw(port) < ports.size() ? ports[port].peer : std::nullopt;
      if (peer && peer->node == node) faults.circling.insert(lid);
    });
  }
  if (!moment.activates) routes.close(moment.inactive);

  const LidsBySwitch undelivered = routes.undelivered();
  if (!has_any(undelivered)) return faults;
  add_gains(undelivered_before, undelivered, block, faults.stranded);
  const LidsBySwitch circling = routes.circling();
  if (!has_any(circling)) return faults;
  RouteBlock earlier(subnet_.graph, subnet_.order);
  load_before(earlier, entries, block, moment.inactive);
  add_gains(earlier.circling(), circling, block, faults.circling);
  return faults;
}

}  // namespace osmlash::verify
