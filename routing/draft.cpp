#include "routing/draft.h"

#include <algorithm>
#include <utility>

#include "routing/return_routes.h"

namespace osmlash {
namespace {

// Copies all entries but the one in the destination's own switch.
void copy_routes(ForwardingTables& forwarding, SwitchId root, Lid from, Lid to) {
  if (from == to) return;
  const PortNumber own = forwarding.at(root, to);
  std::ranges::copy(forwarding.toward(from), forwarding.toward(to).begin());
  forwarding.at(root, to) = own;
}

// 0 if the switch has no host.
Lid first_host_lid(const SwitchGraph& graph, SwitchId sw) {
  const auto endpoints = graph.endpoints_at(sw);
  const auto host = std::ranges::find_if(endpoints, &Endpoint::is_host);
  return host == endpoints.end() ? Lid{0} : host->base_lid;
}

}  // namespace

Senders hosts_of(const SwitchGraph& graph) {
  Senders senders;
  for (const Switch& sw : graph.switches) {
    senders.push_back(static_cast<std::int32_t>(sw.host_count));
  }
  return senders;
}

Draft::Draft(const SwitchGraph& graph, const Turns& turns, const Distances& distances)
    : graph(&graph),
      turns(&turns),
      distances(&distances),
      codec(graph),
      forwarding(graph),
      loads(graph, turns, hosts_of(graph)),
      tree_(graph),
      backbone_tree_(graph) {
  for (const Endpoint& endpoint : graph.endpoints) {
    for (const Lid lid : endpoint.lids()) forwarding.at(endpoint.at, lid) = endpoint.switch_port;
  }
  const Senders& hosts = loads.senders();
  for (const SwitchId root : hosts.ids()) {
    std::int64_t hops = 0;
    for (const SwitchId sw : hosts.ids()) {
      const std::uint16_t distance = distances.between(root, sw);
      hops += distance == unreachable ? 0 : std::int64_t{distance} * hosts[sw];
    }
    hops_from_all_hosts_.push_back(hops);
  }
}

const Tree& Draft::read(const Destination& destination) {
  codec.read(forwarding.toward(destination.lid), destination.root, tree_);
  return tree_;
}

const Tree& Draft::backbone_tree(SwitchId root) {
  backbones.front().grow_from(*graph, root, backbone_tree_);
  return backbone_tree_;
}

void Draft::work_per_switch() {
  per_switch = true;
  destinations.clear();
  Senders senders(graph->switches.size());
  for (const SwitchId sw : graph->switches.ids()) {
    if (graph->switches[sw].host_count == 0) continue;
    destinations.push_back({sw, first_host_lid(*graph, sw)});
    senders[sw] = 1;
  }
  recount(std::move(senders));
}

void Draft::work_per_lid() {
  destinations.clear();
  for (const Endpoint& endpoint : graph->endpoints) {
    if (!endpoint.is_host()) continue;
    for (const Lid lid : endpoint.lids()) {
      destinations.push_back({endpoint.at, lid});
      if (!routed || !per_switch) continue;
      copy_routes(forwarding, endpoint.at, first_host_lid(*graph, endpoint.at), lid);
    }
  }
  per_switch = false;
  recount(hosts_of(*graph));
}

void Draft::forget_routes() { routed = fits_ = false; }

void Draft::recount(Senders senders) {
  loads.restart(std::move(senders));
  if (!routed) return;
  for (const Destination& destination : destinations) {
    loads.add(read(destination), destination.receivers);
  }
}

void Draft::balance_freely(float focus) {
  Wavefront front(*graph, *distances, loads, focus);
  for (const Destination& destination : destinations) {
    if (routed) loads.add(read(destination), -destination.receivers);
    const Tree& tree = front.grow_freely(destination.root);
    loads.add(tree, destination.receivers);
    codec.write(tree, forwarding.toward(destination.lid));
  }
  routed = true;
  fits_ = false;
}

std::vector<LinkRanks> Draft::choose_backbones(unsigned count) {
  std::vector<LinkRanks> ranks;
  backbones.clear();
  for (const auto& order : orders_for_layers(*graph, *distances, loads.senders(), count)) {
    backbones.push_back(Backbone::along(*graph, order));
    ranks.push_back(up_down_ranks(*graph, order));
  }
  return ranks;
}

void Draft::make_layers(LayerShape shape, const std::vector<LinkRanks>& ranks) {
  layers.emplace(*graph, *turns, shape, ranks);
  for (const Layer layer : IdRange<Layer>(0, shape.count)) {
    backbones[layer].for_each_turn(
        *graph, [&](LinkId first, LinkId second) { layers->admit(first, second, layer); });
  }
  allow_search();
}

void Draft::start_layers(LayerShape shape) {
  make_layers(shape, choose_backbones(shape.count));
  pair_layers = PairLayers(graph->switches.size(), shape);
  fits_ = false;
}

void Draft::widen_layers(LayerShape shape, Backbones kind) {
  const Backbone first_backbone = std::move(backbones.front());
  std::vector<LinkRanks> ranks = choose_backbones(shape.count);
  std::fill_n(backbones.begin(), kind == Backbones::Shared ? shape.count : 1, first_backbone);
  ranks.front() = layers->ranks().front();
  make_layers(shape, ranks);
  pair_layers = PairLayers(graph->switches.size(), shape);
  for (const Destination& destination : destinations) {
    for_each_needed_turn(read(destination), shape, [&](LinkId first, LinkId second, LayerSet set) {
      layers->admit_all(first, second, set);
    });
  }
}

// The searches of one pass may cost a bounded multiple of the pass itself.
void Draft::allow_search() {
  layers->allow_steps(limits::search_steps_per_pass +
                      4 * std::uint64_t{destinations.size()} * graph->links.size());
}

void Draft::balance_in_layers(float focus) {
  allow_search();
  const LayerShape& shape = layers->shape();
  std::optional<TreesOfSwitches> return_routes;
  if (per_switch && shape.count > 1) return_routes.emplace(*this);
  Grower grower(*graph, *turns, *distances, loads, *layers, focus);
  for (const Destination& destination : destinations) {
    const SwitchId root = destination.root;
    const Tree& old = read(destination);
    loads.add(old, -destination.receivers);
    Growth growth{root, pair_layers.with(root),
                  [&]() -> const Tree& { return fits_ ? old : backbone_tree(root); }};
    if (shape.with_entry_lane != 0) {
      // Or a switch could take a link that suits only its own hosts, and strand those behind it.
      find_needed_layers(old, growth.layer_of, shape, needed_);
      growth.wishes = needed_;
    }
    if (return_routes) growth.return_routes = &*return_routes;

    const Tree& tree = grower.grow(growth);
    loads.add(tree, destination.receivers);
    codec.write(tree, forwarding.toward(destination.lid));
    if (!return_routes) continue;
    for (const SwitchId sw : tree.branches()) pair_layers.set(root, sw, grower.layer_of(sw));
  }
  fits_ = true;
}

void Draft::mark_needed_turns(const Tree& tree, const LayerShape& shape, TurnUse& use) {
  for_each_needed_turn(tree, shape, [&](LinkId first, LinkId second, LayerSet set) {
    use[turns->id(first, second)] |= set;
  });
}

void Draft::drop_unused_turns() {
  TurnUse use(turns->size());
  for (const Layer layer : IdRange<Layer>(0, backbones.size())) {
    backbones[layer].for_each_turn(
        *graph, [&](LinkId a, LinkId b) { use[turns->id(a, b)] |= only(layer); });
  }
  for (const Destination& destination : destinations) {
    mark_needed_turns(read(destination), layers->shape(), use);
  }
  layers->keep_only(use);
}

// These carry little traffic, so they cost no search and count as no load.
void Draft::route_switch_lids() {
  layers->allow_steps(0);
  Grower grower(*graph, *turns, *distances, loads, *layers, 1);
  for (const Endpoint& endpoint : graph->endpoints) {
    if (endpoint.is_host()) continue;
    const SwitchId root = endpoint.at;
    Lid model = first_host_lid(*graph, root);
    if (model == Lid{0}) {
      model = endpoint.base_lid;
      const Growth growth{root, pair_layers.with(root),
                          [&]() -> const Tree& { return backbone_tree(root); }};
      codec.write(grower.grow(growth), forwarding.toward(model));
    }
    for (const Lid lid : endpoint.lids()) copy_routes(forwarding, root, model, lid);
  }
}

double Draft::stretch() {
  std::int64_t taken = 0;
  std::int64_t shortest = 0;
  IdVector<SwitchId, std::int64_t> depth(graph->switches.size());
  if (!per_switch) taken = loads.hops();
  for (const Destination& destination : destinations) {
    const std::int64_t receivers = per_switch ? graph->switches[destination.root].host_count : 1;
    shortest += receivers * hops_from_all_hosts_[destination.root];
    if (!per_switch) continue;
    const Tree& tree = read(destination);
    depth[tree.root] = 0;
    for (const SwitchId sw : tree.branches()) {
      depth[sw] = depth[tree.parent[sw]] + 1;
      taken += receivers * depth[sw] * graph->switches[sw].host_count;
    }
  }
  return shortest == 0 ? 1 : static_cast<double>(taken) / static_cast<double>(shortest);
}

Routing Draft::finish() && {
  Routing routing;
  routing.stretch = stretch();
  routing.layering = {layers->shape(),
                      std::move(pair_layers),
                      std::move(backbones),
                      {layers->ranks(), layers->held_turns(), loads.counts()}};
  routing.forwarding = std::move(forwarding);
  return routing;
}

}  // namespace osmlash
