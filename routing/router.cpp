// The method, in order:
//  1. Balance shortest paths with no regard for deadlock.
//  2. Fit them into one layer, on the fewest VLs that keep them shortest. No SL matters then.
//  3. If that makes paths too long, add layers, and let each pair of switches pick one.
//  4. Route the switches' own LIDs with what the layers then allow.
#include <algorithm>
#include <array>

#include "routing/draft.h"
#include "routing/seeding.h"

namespace osmlash {
namespace {

constexpr LayerShape one_lane{1, 0};
constexpr LayerShape with_entry{1, 1};

// Up to this share of refused hops, equally short ways around the refused turns are likely.
constexpr double few_refusals = 0.002;
constexpr int reseeding_rounds = 3;
// Routes that enter switches with hosts, for each one that ends there: about 1 on a tree, and over
// 4 on a torus.
constexpr double through_route_ratio = 2.8;

// On a regularly cabled torus or mesh this is dimension order, which balancing alone does not find.
void route_lowest_port_first(Draft& draft) {
  const SwitchGraph& graph = *draft.graph;
  for (const Destination& destination : draft.destinations) {
    const auto distance = draft.distances->from(destination.root);
    for (const SwitchId sw : graph.switches.ids()) {
      for (const LinkId id : graph.links_from(sw)) {
        const Link& link = graph.links[id];
        if (distance[raw(link.to)] >= distance[raw(sw)]) continue;
        draft.forwarding.at(sw, destination.lid) = link.from_port;
        break;
      }
    }
    draft.loads.add(draft.read(destination), destination.receivers);
  }
  draft.routed = true;
}

// Whether the links into switches with hosts mostly carry routes that go further. If so, giving
// each host of a switch its own way in gains little. On a tree it gains much.
bool hosts_sit_on_through_routes(const Draft& draft) {
  const SwitchGraph& graph = *draft.graph;
  double carried = 0;
  for (const LinkId link : graph.links.ids()) {
    carried += 1.0 * draft.loads.counts().on_link[link] *
               graph.switches[graph.links[link].from].host_count;
  }
  const auto ending = static_cast<double>(graph.host_count * draft.destinations.size());
  return carried > through_route_ratio * ending;
}

void survey(Draft& draft) {
  draft.work_per_switch();
  route_lowest_port_first(draft);
  if (hosts_sit_on_through_routes(draft)) {
    for (int pass = 0; pass < 2; ++pass) draft.balance_freely(1);
    return;
  }
  draft.forget_routes();
  draft.work_per_lid();
  draft.balance_freely(8);
  draft.balance_freely(2);
}

float settled_focus(const Draft& draft) { return draft.per_switch ? 1.0F : 2.0F; }

// Returns false, with the routes as they were, if more than `give_up` of the hops are refused.
bool fit_single_layer(Draft& draft, LayerShape shape, double give_up) {
  draft.start_layers(shape);
  const double refused = seed_layer(draft, give_up);
  if (refused > give_up) return false;
  draft.balance_in_layers(settled_focus(draft));
  if (refused <= few_refusals) return true;
  // Free routes that start from fitting ones clash less, so each round leaves out fewer turns.
  for (int round = 0; round < (draft.per_switch ? reseeding_rounds : 0); ++round) {
    draft.balance_freely(1);
    draft.start_layers(shape);
    seed_layer(draft, 1);
    draft.balance_in_layers(1);
  }
  draft.drop_unused_turns();
  draft.balance_in_layers(settled_focus(draft));
  return true;
}

void add_layers(Draft& draft, unsigned vls, Backbones backbones) {
  if (!draft.per_switch) draft.work_per_switch();
  draft.widen_layers(several_layers(std::min(vls, limits::max_layers)), backbones);
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) draft.drop_unused_turns();
    draft.balance_in_layers(1);
  }
}

// Returns false, with the draft as it was, unless that makes paths short enough.
bool add_layers_on_one_backbone(Draft& draft, unsigned vls) {
  Draft trial = draft;
  add_layers(trial, vls, Backbones::Shared);
  if (trial.stretch() > limits::shared_backbone_max_stretch) return false;
  draft = std::move(trial);
  return true;
}

// Where the work so far was per switch, spreads each switch's LIDs over the paths.
void spread_lids(Draft& draft, bool surveyed_per_lid) {
  if (!draft.per_switch) return;
  draft.drop_unused_turns();
  draft.work_per_lid();
  for (int pass = 0; pass < (surveyed_per_lid ? 3 : 1); ++pass) {
    draft.balance_in_layers(surveyed_per_lid ? 2.0F : 1.0F);
  }
}

void fit_layers(Draft& draft, const RoutingRequest& request) {
  if (request.vls == 1) {
    fit_single_layer(draft, one_lane, 1);
    return;
  }
  if (fit_single_layer(draft, one_lane, few_refusals) && draft.stretch() == 1) return;
  fit_single_layer(draft, with_entry, 1);
  if (request.clients == Clients::AnySl) return;
  const double tolerated = request.clients == Clients::Auto ? limits::any_sl_max_stretch : 1;
  if (draft.stretch() <= tolerated) return;
  if (request.clients == Clients::Auto && add_layers_on_one_backbone(draft, request.vls)) return;
  add_layers(draft, request.vls, Backbones::Separate);
}

void drop_empty_layers(const SwitchGraph& graph, Layering& layering) {
  if (layering.shape.count == 1) return;
  unsigned count = 1;
  for (const SwitchId sw : graph.switches.ids()) {
    count = std::max(count, std::ranges::max(layering.pair_layers.with(sw)) + 1U);
  }
  layering.shape = several_layers(count);
  layering.books.ranks.resize(count);
  layering.backbones.resize(count);
  for (LayerSet& held : layering.books.held) held &= layering.shape.all();
}

}  // namespace

Routing route(const SwitchGraph& graph, const Distances& distances, const RoutingRequest& request) {
  const Turns turns(graph);
  Draft draft(graph, turns, distances);
  survey(draft);
  const bool surveyed_per_lid = !draft.per_switch;
  fit_layers(draft, request);
  spread_lids(draft, surveyed_per_lid);
  draft.route_switch_lids();
  Routing routing = std::move(draft).finish();
  drop_empty_layers(graph, routing.layering);
  return routing;
}

Routing route_along_backbone(const SwitchGraph& graph, const Distances& distances) {
  const Turns turns(graph);
  Draft draft(graph, turns, distances);
  draft.work_per_lid();
  draft.start_layers(one_lane);
  for (const Endpoint& endpoint : graph.endpoints) {
    const Tree& tree = draft.backbone_tree(endpoint.at);
    for (const Lid lid : endpoint.lids()) {
      draft.codec.write(tree, draft.forwarding.toward(lid));
      draft.loads.add(tree, endpoint.is_host() ? 1 : 0);
    }
  }
  return std::move(draft).finish();
}

}  // namespace osmlash
