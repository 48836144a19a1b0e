// Carries the old routes over, rebuilds the layers from those that are whole, and regrows only the
// trees that broke or that a new link could improve.
#include <algorithm>
#include <numeric>

#include "routing/draft.h"

namespace osmlash {
namespace {

// Between the focus of a first pass and of a last one, as a repair has only one.
constexpr float repair_focus = 4;

bool any_turn(LinkId /*first*/, LinkId /*second*/) { return true; }

IdVector<SwitchId, SwitchId> match_switches(const SwitchGraph& graph,
                                            const SwitchGraph& old_graph) {
  IdVector<SwitchId, SwitchId> old_of;
  for (const Switch& sw : graph.switches) {
    const auto old = std::ranges::lower_bound(old_graph.switches, sw.guid, {}, &Switch::guid);
    const bool found = old != old_graph.switches.end() && old->guid == sw.guid;
    old_of.push_back(found ? static_cast<SwitchId>(old - old_graph.switches.begin()) : no_switch);
  }
  return old_of;
}

class Repair {
 public:
  Repair(const SwitchGraph& graph, const Distances& distances, const SwitchGraph& old_graph,
         const Layering& old)
      : graph_(graph),
        old_graph_(old_graph),
        old_(old),
        old_switch_(match_switches(graph, old_graph)),
        old_link_(match_links(graph, old_graph)),
        turns_(graph),
        draft_(graph, turns_, distances) {
    for (const LinkId old_link : old_link_) is_new_.push_back(old_link == no_link ? 1 : 0);
    has_new_links_ = std::ranges::count(is_new_, 1) > 0;
    for (const SwitchId sw : graph.switches.ids()) {
      const auto elsewhere = std::ranges::count(distances.from(sw), unreachable);
      island_size_.push_back(graph.switches.size() - static_cast<std::size_t>(elsewhere));
    }
  }

  Routing run(const ForwardingTables& old_forwarding, bool with_one_backbone) && {
    draft_.work_per_lid();
    carry_over_routes(old_forwarding);
    carry_over_layering();
    if (with_one_backbone) {
      draft_.backbones.front().reconnect(graph_, any_turn);
      draft_.backbones.assign(old_.shape.count, Backbone(draft_.backbones.front()));
    }
    rebuild_layers();
    if (!reconnect_backbones()) {
      // The backbones come first, so the routes whose turns clash with their new cables must move.
      draft_.loads.restart(hosts_of(graph_));
      rebuild_layers();
    }
    regrow();

    Routing routing = std::move(draft_).finish();
    routing.moved_entries = moved_;
    routing.added_entries = added_;
    return routing;
  }

 private:
  void carry_over_routes(const ForwardingTables& old_forwarding) {
    IdVector<Lid, SwitchId> old_root(graph_.lid_limit, no_switch);
    for (const Endpoint& endpoint : old_graph_.endpoints) {
      for (const Lid lid : endpoint.lids()) {
        if (raw(lid) < old_root.size()) old_root[lid] = endpoint.at;
      }
    }
    const bool same_switches = graph_.switches.size() == old_graph_.switches.size() &&
                               std::ranges::count(old_switch_, no_switch) == 0;
    for (const Endpoint& endpoint : graph_.endpoints) {
      for (const Lid lid : endpoint.lids()) {
        destinations_.push_back({endpoint.at, lid, endpoint.is_host() ? 1 : 0});
        if (old_root[lid] == no_switch || old_root[lid] != old_switch_[endpoint.at]) continue;
        const auto old = old_forwarding.toward(lid);
        const Column column = draft_.forwarding.toward(lid);
        if (same_switches) {
          std::ranges::copy(old, column.begin());
        } else {
          std::ranges::transform(old_switch_, column.begin(), [&](SwitchId sw) {
            return sw == no_switch ? no_port : old[raw(sw)];
          });
        }
        column[raw(endpoint.at)] = endpoint.switch_port;
      }
    }
    // Hosts get the first claim on turns.
    std::ranges::stable_sort(destinations_, std::greater{}, &Destination::receivers);
  }

  void carry_over_layering() {
    for (const Backbone& old_backbone : old_.backbones) {
      auto& contains = draft_.backbones.emplace_back().contains;
      for (const LinkId old : old_link_)
        contains.push_back(old == no_link ? 0 : old_backbone.contains[old]);
    }
    draft_.pair_layers = PairLayers(graph_.switches.size(), old_.shape);
    if (old_.shape.count == 1) return;
    for (const SwitchId a : graph_.switches.ids()) {
      for (const SwitchId b : IdRange<SwitchId>(0, raw(a))) {
        if (old_switch_[a] == no_switch || old_switch_[b] == no_switch) continue;
        draft_.pair_layers.set(a, b, old_.pair_layers.at(old_switch_[a], old_switch_[b]));
      }
    }
  }

  std::vector<LinkRanks> carried_ranks() const {
    std::vector ranks(old_.shape.count, LinkRanks(graph_.links.size()));
    for (std::size_t layer = 0; layer < old_.ranks.size(); ++layer) {
      for (const LinkId link : graph_.links.ids()) {
        if (old_link_[link] != no_link) ranks[layer][link] = old_.ranks[layer][old_link_[link]];
      }
    }
    return ranks;
  }

  // Also counts the loads, and lists the trees to regrow.
  void rebuild_layers() {
    draft_.make_layers(old_.shape, carried_ranks());
    Layers& layers = *draft_.layers;
    to_regrow_.clear();
    for (const Destination& destination : destinations_) {
      const Tree& tree = draft_.read(destination);
      draft_.loads.add(tree, destination.receivers);
      bool whole = tree.order.size() == island_size_[tree.root];
      draft_.for_each_needed_turn(tree, [&](LinkId first, LinkId second, LayerSet set) {
        if (!layers.admit_all(first, second, set)) whole = false;
      });
      if (!whole || (has_new_links_ && destination.receivers > 0)) {
        to_regrow_.push_back(destination);
      }
    }
    layers.allow_steps(UINT64_MAX);
  }

  // Returns whether the layers took all the new turns as they are.
  bool reconnect_backbones() {
    bool fitted = true;
    for (Layer layer = 0; layer < old_.shape.count; ++layer) {
      const auto admit = [&](LinkId a, LinkId b) { return draft_.layers->admit(a, b, layer); };
      if (draft_.backbones[layer].reconnect(graph_, admit)) continue;
      draft_.backbones[layer].reconnect(graph_, any_turn);
      fitted = false;
    }
    return fitted;
  }

  void regrow() {
    draft_.allow_search();
    Grower grower(graph_, turns_, draft_.loads, *draft_.layers, repair_focus);
    for (const Destination& destination : to_regrow_) {
      const SwitchId root = destination.root;
      const Tree& standing = draft_.read(destination);
      draft_.loads.add(standing, -destination.receivers);
      Growth growth{root, draft_.pair_layers.with(root),
                    [&]() -> const Tree& { return draft_.backbone_tree(root); }};
      growth.standing = &standing;
      growth.is_new = &is_new_;
      const Tree& tree = grower.grow(growth);
      draft_.loads.add(tree, destination.receivers);

      const Column column = draft_.forwarding.toward(destination.lid);
      for (const SwitchId sw : tree.branches()) {
        if (column[raw(sw)] == no_port) {
          added_ += destination.receivers > 0 ? 1 : 0;
        } else if (tree.via[sw] != standing.via[sw]) {
          ++moved_;
        }
      }
      draft_.codec.write(tree, column);
    }
  }

  const SwitchGraph& graph_;
  const SwitchGraph& old_graph_;
  const Layering& old_;
  const IdVector<SwitchId, SwitchId> old_switch_;
  const IdVector<LinkId, LinkId> old_link_;
  const Turns turns_;
  Draft draft_;
  IdVector<LinkId, std::uint8_t> is_new_;
  bool has_new_links_ = false;
  IdVector<SwitchId, std::size_t> island_size_;
  std::vector<Destination> destinations_;  // switches' LIDs too, with no receivers
  std::vector<Destination> to_regrow_;
  std::uint64_t moved_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace

IdVector<LinkId, LinkId> match_links(const SwitchGraph& graph, const SwitchGraph& old_graph) {
  const auto old_switch = match_switches(graph, old_graph);
  IdVector<LinkId, LinkId> old_link(graph.links.size(), no_link);
  for (const LinkId id : graph.links.ids()) {
    const Link& link = graph.links[id];
    if (old_switch[link.from] == no_switch) continue;
    const auto& link_at = old_graph.switches[old_switch[link.from]].link_at;
    if (raw(link.from_port) >= link_at.size() || link_at[link.from_port] == no_link) continue;
    const Link& old = old_graph.links[link_at[link.from_port]];
    if (old.to == old_switch[link.to] && old.to_port == link.to_port) {
      old_link[id] = link_at[link.from_port];
    }
  }
  return old_link;
}

Routing repair(const SwitchGraph& graph, const Distances& distances, const SwitchGraph& old_graph,
               const ForwardingTables& old_forwarding, const Layering& old_layering) {
  try {
    return Repair(graph, distances, old_graph, old_layering).run(old_forwarding, false);
  } catch (const FallbackUnfit&) {
    // A tree that is in every layer suits any pair. More routes move, but no SL changes.
    return Repair(graph, distances, old_graph, old_layering).run(old_forwarding, true);
  }
}

}  // namespace osmlash
