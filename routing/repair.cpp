// Takes over the old routes and their layers, mends the backbones, and then moves only the routes
// that broke or that a new link improves.
#include <algorithm>

#include "routing/inheritance.h"

namespace osmlash {
namespace {

// Between the focus of a first pass and of a last one, as a repair has only one.
constexpr float repair_focus = 4;

bool any_turn(LinkId /*first*/, LinkId /*second*/) { return true; }

Backbone::Remoteness distances_from_breaks(const SwitchGraph& graph, const Distances& distances,
                                           std::span<const Break> breaks) {
  Backbone::Remoteness nearest(graph.switches.size(), unreachable);
  for (const Break& step : breaks) {
    std::ranges::transform(nearest, distances.from(step.at), nearest.begin(), std::ranges::min);
  }
  return nearest;
}

class Repair {
 public:
  Repair(const SwitchGraph& graph, const Distances& distances, const Inheritance& old)
      : graph_(graph),
        old_(old),
        turns_(graph),
        draft_(graph, turns_, distances),
        breaks_(old.lost_cables()),
        from_faults_(distances_from_breaks(graph, distances, breaks_)),
        orphans_(graph),
        incomplete_(graph.lid_limit),
        wishes_(graph.switches.size()) {
    for (const LinkId link : old.match().old_link) is_new_.push_back(link == no_link ? 1 : 0);
    draft_.work_per_lid();
    // Hosts get the first claim on turns.
    destinations_ = draft_.destinations;
    for (const Endpoint& endpoint : graph.endpoints) {
      if (endpoint.is_host()) continue;
      for (const Lid lid : endpoint.lids()) destinations_.push_back({endpoint.at, lid, 0});
    }
    old.copy_routes(draft_);
  }

  Routing run(bool with_one_backbone) && {
    if (with_one_backbone) {
      draft_.backbones.front().reconnect(graph_, from_faults_, any_turn);
      draft_.backbones.assign(old_.shape().count, Backbone(draft_.backbones.front()));
    }
    counts_lost_routes_ = !with_one_backbone && old_.has_valid_books();
    const TurnUse use = counts_lost_routes_ ? old_.copy_books(draft_) : read_trees();
    fill_layers(use);
    // The backbones come first, so the routes whose turns clash with their new cables must move.
    if (!reconnect_backbones()) fill_layers(counts_lost_routes_ ? read_trees() : use);
    reroute();

    Routing routing = std::move(draft_).finish();
    routing.moved_entries = moved_;
    routing.added_entries = added_;
    return routing;
  }

 private:
  bool has_new_links() const { return old_.match().new_links > 0; }

  // Counts the loads of the routes that are whole, and returns the turns that they need.
  TurnUse read_trees() {
    counts_lost_routes_ = false;
    draft_.loads.restart(hosts_of(graph_));
    IdVector<SwitchId, std::ptrdiff_t> out_of_reach;
    for (const SwitchId sw : graph_.switches.ids()) {
      out_of_reach.push_back(std::ranges::count(draft_.distances->from(sw), unreachable));
    }
    TurnUse use(turns_.size());
    for (const Destination& destination : destinations_) {
      const Tree& tree = draft_.read(destination);
      draft_.loads.add(tree, destination.receivers);
      draft_.mark_needed_turns(tree, old_.shape(), use);
      incomplete_[raw(destination.lid)] =
          std::ssize(tree.order) + out_of_reach[tree.root] < std::ssize(graph_.switches);
    }
    return use;
  }

  // The turns of routes between hosts go in first, so that a clash falls on the switches' routes.
  void fill_layers(const TurnUse& use) {
    draft_.make_layers(old_.shape(), old_.ranks());
    draft_.layers->allow_steps(UINT64_MAX);
    std::erase_if(breaks_, [](const Break& step) { return step.next_port != no_port; });
    const auto& on_turn = draft_.loads.counts().on_turn;
    for (const bool loaded : {true, false}) {
      for (const LinkId first : graph_.links.ids()) {
        for (const LinkId second : graph_.links_from(graph_.links[first].to)) {
          const TurnId turn = turns_.id(first, second);
          if (use[turn] == 0 || (on_turn[turn] > 0) != loaded) continue;
          if (draft_.layers->admit_all(first, second, use[turn])) continue;
          const Link& outer = graph_.links[second];
          breaks_.push_back({outer.to, outer.to_port, outer.from, graph_.links[first].to_port});
        }
      }
    }
  }

  // Returns whether the layers took all the new turns as they are.
  bool reconnect_backbones() {
    std::vector<Backbone>& backbones = draft_.backbones;
    if (std::ranges::count(backbones, backbones.front()) == std::ssize(backbones)) {
      const bool fitted = reconnect(backbones.front(), old_.shape().all());
      std::fill(backbones.begin() + 1, backbones.end(), backbones.front());
      return fitted;
    }
    bool fitted = true;
    for (const Layer layer : IdRange<Layer>(0, backbones.size())) {
      fitted = reconnect(backbones[layer], only(layer)) && fitted;
    }
    return fitted;
  }

  bool reconnect(Backbone& backbone, LayerSet layers) {
    const auto admit = [&](LinkId a, LinkId b) { return draft_.layers->admit_all(a, b, layers); };
    if (backbone.reconnect(graph_, from_faults_, admit)) return true;
    backbone.reconnect(graph_, from_faults_, any_turn);
    return false;
  }

  void reroute() {
    draft_.allow_search();
    Grower grower(graph_, turns_, *draft_.distances, draft_.loads, *draft_.layers, repair_focus);
    std::vector<PortNumber> before;
    for (const Destination& destination : destinations_) {
      const Column column = draft_.forwarding.toward(destination.lid);
      orphans_.find(column, destination.root, breaks_);
      const bool broken = !orphans_.all().empty();
      const bool may_gain = has_new_links() && destination.receivers > 0;
      if (!broken && !may_gain && !incomplete_[raw(destination.lid)]) continue;

      before.assign(column.begin(), column.end());
      Growth growth{destination.root, draft_.pair_layers.with(destination.root),
                    [&]() -> const Tree& { return draft_.backbone_tree(destination.root); }};
      wish_for_orphans(growth.layer_of);
      growth.wishes = wishes_;
      if (!broken || has_new_links() || !mend(grower, growth, destination)) {
        regrow(grower, growth, destination);
      }
      count_changes(before, column, destination);
    }
  }

  // A switch that lost its route should take a link that also suits those that lost it with it.
  void wish_for_orphans(std::span<const Layer> layer_of) {
    std::ranges::fill(wishes_, 0);
    for (auto rest = orphans_.all(); !rest.empty(); rest = rest.first(rest.size() - 1)) {
      const SwitchId sw = rest.back();
      const LinkId via = orphans_.via(sw);
      if (via == no_link || !orphans_.contains(graph_.links[via].from)) continue;
      wishes_[graph_.links[via].from] |=
          static_cast<LayerSet>(wishes_[sw] | only(layer_of[raw(sw)]));
    }
  }

  // Returns false if some orphans are left without a route.
  bool mend(Grower& grower, const Growth& growth, const Destination& destination) {
    count_orphans_routes(destination, -destination.receivers);
    const unsigned detour = destination.receivers > 0 ? 0 : limits::repair_detour;
    const bool mended = grower.mend(growth, orphans_, detour);
    for (const SwitchId orphan : orphans_.all()) {
      const LinkId via = grower.tree().via[orphan];
      draft_.forwarding.at(orphan, destination.lid) =
          via == no_link ? no_port : graph_.links[via].to_port;
    }
    count_orphans_routes(destination, destination.receivers);
    return mended;
  }

  void count_orphans_routes(const Destination& destination, std::int32_t receivers) {
    if (receivers == 0) return;
    for (const SwitchId orphan : orphans_.all()) {
      route_.clear();
      SwitchId sw = orphan;
      while (sw != destination.root && sw != no_switch && route_.size() < graph_.switches.size()) {
        const LinkId via = route_.emplace_back(orphans_.via(sw));
        sw = via != no_link ? graph_.links[via].from : across_lost_cable(sw, destination.lid);
      }
      if (sw == destination.root) draft_.loads.add_route(orphan, route_, receivers);
    }
  }

  // Where a route that the loads count went on from here, or no_switch.
  SwitchId across_lost_cable(SwitchId sw, Lid lid) const {
    if (!counts_lost_routes_) return no_switch;
    const auto lost = std::ranges::find_if(breaks_, [&](const Break& step) {
      return step.at == sw && step.port == draft_.forwarding.at(sw, lid);
    });
    return lost == breaks_.end() ? no_switch : lost->next;
  }

  void regrow(Grower& grower, Growth growth, const Destination& destination) {
    growth.standing = &draft_.read(destination);
    draft_.loads.add(*growth.standing, -destination.receivers);
    if (has_new_links()) growth.is_new = &is_new_;
    const Tree& tree = grower.grow(growth);
    draft_.loads.add(tree, destination.receivers);
    draft_.codec.write(tree, draft_.forwarding.toward(destination.lid));
  }

  void count_changes(std::span<const PortNumber> before, std::span<const PortNumber> after,
                     const Destination& destination) {
    unsigned changed = 0;
    unsigned added = 0;
    for (std::size_t sw = 0; sw < before.size(); ++sw) {
      const unsigned differs =
          (after[sw] != before[sw] ? 1U : 0U) & (after[sw] != no_port ? 1U : 0U);
      changed += differs;
      added += differs & (before[sw] == no_port ? 1U : 0U);
    }
    moved_ += changed - added;
    if (destination.receivers > 0) added_ += added;
  }

  const SwitchGraph& graph_;
  const Inheritance& old_;
  const Turns turns_;
  Draft draft_;
  std::vector<Destination> destinations_;  // switches' LIDs too, with no receivers
  IdVector<LinkId, std::uint8_t> is_new_;
  std::vector<Break> breaks_;
  Backbone::Remoteness from_faults_;
  Orphans orphans_;
  std::vector<bool> incomplete_;     // per LID
  bool counts_lost_routes_ = false;  // the loads are still those of the old graph
  IdVector<SwitchId, LayerSet> wishes_;
  std::vector<LinkId> route_;
  std::uint64_t moved_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace

Routing repair(const SwitchGraph& graph, const Distances& distances, const SwitchGraph& old_graph,
               const ForwardingTables& old_forwarding, const Layering& old_layering) {
  const Inheritance old(graph, old_graph, old_forwarding, old_layering);
  try {
    return Repair(graph, distances, old).run(false);
  } catch (const FallbackUnfit&) {
    // A tree that is in every layer suits any pair. More routes move, but no SL changes.
    return Repair(graph, distances, old).run(true);
  }
}

}  // namespace osmlash
