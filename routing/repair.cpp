// Carries the old routes over, rebuilds the layers from those that are whole, and regrows only the
// trees that broke or that a new link could improve.
#include <algorithm>

#include "routing/draft.h"
#include "routing/matching.h"

namespace osmlash {
namespace {

// Between the focus of a first pass and of a last one, as a repair has only one.
constexpr float repair_focus = 4;

bool any_turn(LinkId /*first*/, LinkId /*second*/) { return true; }

class Repair {
 public:
  Repair(const SwitchGraph& graph, const Distances& distances, const SwitchGraph& old_graph,
         const Layering& old)
      : graph_(graph),
        old_graph_(old_graph),
        old_(old),
        match_(graph, old_graph),
        turns_(graph),
        draft_(graph, turns_, distances),
        old_tree_(graph) {
    for (const LinkId old_link : match_.old_link) is_new_.push_back(old_link == no_link ? 1 : 0);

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
    if (!with_one_backbone && only_lost_cables()) {
      carry_over_books(old_forwarding);
    } else {
      rebuild_layers();
    }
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
    for (const Endpoint& endpoint : graph_.endpoints) {
      for (const Lid lid : endpoint.lids()) {
        destinations_.push_back({endpoint.at, lid, endpoint.is_host() ? 1 : 0});
        if (old_root[lid] == no_switch || old_root[lid] != match_.old_switch[endpoint.at]) continue;
        const auto old = old_forwarding.toward(lid);
        const Column column = draft_.forwarding.toward(lid);
        if (match_.same_switches) {
          std::ranges::copy(old, column.begin());
        } else {
          std::ranges::transform(match_.old_switch, column.begin(), [&](SwitchId sw) {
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
      for (const LinkId old : match_.old_link)
        contains.push_back(old == no_link ? 0 : old_backbone.contains[old]);
    }
    draft_.pair_layers = PairLayers(graph_.switches.size(), old_.shape);
    if (old_.shape.count == 1) return;
    for (const SwitchId a : graph_.switches.ids()) {
      for (const SwitchId b : IdRange<SwitchId>(0, raw(a))) {
        if (match_.old_switch[a] == no_switch || match_.old_switch[b] == no_switch) continue;
        draft_.pair_layers.set(a, b,
                               old_.pair_layers.at(match_.old_switch[a], match_.old_switch[b]));
      }
    }
  }

  std::vector<LinkRanks> carried_ranks() const {
    std::vector ranks(old_.shape.count, LinkRanks(graph_.links.size()));
    for (std::size_t layer = 0; layer < old_.books.ranks.size(); ++layer) {
      for (const LinkId link : graph_.links.ids()) {
        if (match_.old_link[link] != no_link)
          ranks[layer][link] = old_.books.ranks[layer][match_.old_link[link]];
      }
    }
    return ranks;
  }

  bool only_lost_cables() const {
    const auto same = [](const Endpoint& a, const Endpoint& b) {
      return a.at == b.at && a.switch_port == b.switch_port && a.base_lid == b.base_lid &&
             a.lid_count == b.lid_count;
    };
    return !old_.books.held.empty() && match_.same_switches && match_.new_links == 0 &&
           std::ranges::equal(graph_.endpoints, old_graph_.endpoints, same);
  }

  // Does the work of rebuild_layers without reading any tree. The loads still count the broken
  // routes.
  void carry_over_books(const ForwardingTables& old_forwarding) {
    const Turns old_turns(old_graph_);
    const LoadCounts& old_counts = old_.books.loads;
    LoadCounts counts = draft_.loads.counts();
    draft_.make_layers(old_.shape, carried_ranks());
    new_link_.assign(old_graph_.links.size(), no_link);
    for (const LinkId first : graph_.links.ids()) {
      const LinkId old_first = match_.old_link[first];
      new_link_[old_first] = first;
      counts.trees[first] = old_counts.trees[old_first];
      counts.on_link[first] = old_counts.on_link[old_first];
      for (const LinkId second : graph_.links_from(graph_.links[first].to)) {
        const TurnId old = old_turns.id(old_first, match_.old_link[second]);
        counts.on_turn[turns_.id(first, second)] = old_counts.on_turn[old];
        if (const LayerSet held = old_.books.held[old])
          draft_.layers->admit_all(first, second, held);
      }
    }
    draft_.loads.set_counts(std::move(counts));
    old_codec_.emplace(old_graph_);

    std::vector<Link> lost;
    for (const LinkId old : new_link_.ids()) {
      if (new_link_[old] == no_link) lost.push_back(old_graph_.links[old]);
    }
    std::ranges::copy_if(destinations_, std::back_inserter(to_regrow_), [&](const Destination& to) {
      const auto column = old_forwarding.toward(to.lid);
      return std::ranges::any_of(
          lost, [&](const Link& link) { return column[raw(link.from)] == link.from_port; });
    });
  }

  // Takes the destination's routes off the loads, and returns the part of its tree that stands.
  const Tree& take_off(const Destination& destination) {
    if (!old_codec_) {
      const Tree& tree = draft_.read(destination);
      draft_.loads.add(tree, -destination.receivers);
      return tree;
    }
    Tree& tree = old_tree_;
    old_codec_->read(draft_.forwarding.toward(destination.lid), destination.root, tree);
    for (const SwitchId sw : tree.branches()) tree.via[sw] = new_link_[tree.via[sw]];
    draft_.loads.add(tree, -destination.receivers);
    stands_.assign(graph_.switches.size(), 0);
    std::size_t count = 0;
    for (const SwitchId sw : tree.order) {
      if (tree.via[sw] == no_link) tree.parent[sw] = no_switch;
      if (sw != tree.root && (tree.via[sw] == no_link || stands_[tree.parent[sw]] == 0)) continue;
      stands_[sw] = 1;
      tree.order[count++] = sw;
    }
    tree.order.resize(count);
    return tree;
  }

  // Also counts the loads, and lists the trees to regrow.
  void rebuild_layers() {
    draft_.make_layers(old_.shape, carried_ranks());
    Layers& layers = *draft_.layers;
    to_regrow_.clear();
    old_codec_.reset();
    for (const Destination& destination : destinations_) {
      const Tree& tree = draft_.read(destination);
      draft_.loads.add(tree, destination.receivers);
      bool whole = tree.order.size() == island_size_[tree.root];
      draft_.for_each_needed_turn(tree, [&](LinkId first, LinkId second, LayerSet set) {
        if (!layers.admit_all(first, second, set)) whole = false;
      });
      if (!whole || (match_.new_links > 0 && destination.receivers > 0)) {
        to_regrow_.push_back(destination);
      }
    }
    layers.allow_steps(UINT64_MAX);
  }

  // Returns whether the layers took all the new turns as they are.
  bool reconnect_backbones() {
    bool fitted = true;
    for (const Layer layer : IdRange<Layer>(0, old_.shape.count)) {
      const auto admit = [&](LinkId a, LinkId b) { return draft_.layers->admit(a, b, layer); };
      if (draft_.backbones[layer].reconnect(graph_, admit)) continue;
      draft_.backbones[layer].reconnect(graph_, any_turn);
      fitted = false;
    }
    return fitted;
  }

  // A switch that lost its route should take a link that also suits those that lost it with it.
  void wish_for_orphans(const Tree& standing, std::span<const Layer> layer_of) {
    wishes_.assign(graph_.switches.size(), 0);
    stands_.assign(graph_.switches.size(), 0);
    for (const SwitchId sw : standing.order) stands_[sw] = 1;
    for (const SwitchId orphan : stands_.ids()) {
      if (stands_[orphan] != 0) continue;
      const LayerSet own = only(layer_of[raw(orphan)]);
      for (SwitchId sw = standing.parent[orphan]; sw != no_switch && (wishes_[sw] & own) == 0;
           sw = standing.parent[sw]) {
        wishes_[sw] |= own;
      }
    }
  }

  void regrow() {
    draft_.allow_search();
    Grower grower(graph_, turns_, *draft_.distances, draft_.loads, *draft_.layers, repair_focus);
    for (const Destination& destination : to_regrow_) {
      const SwitchId root = destination.root;
      const Tree& standing = take_off(destination);
      Growth growth{root, draft_.pair_layers.with(root),
                    [&]() -> const Tree& { return draft_.backbone_tree(root); }};
      wish_for_orphans(standing, growth.layer_of);
      growth.wishes = wishes_;
      growth.standing = &standing;
      if (match_.new_links > 0) growth.is_new = &is_new_;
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
  const Matching match_;
  const Turns turns_;
  Draft draft_;
  // Present while the loads are those of the old graph's trees.
  std::optional<TreeCodec> old_codec_;
  Tree old_tree_;
  IdVector<LinkId, LinkId> new_link_;
  IdVector<SwitchId, std::uint8_t> stands_;
  IdVector<LinkId, std::uint8_t> is_new_;

  IdVector<SwitchId, std::size_t> island_size_;
  std::vector<Destination> destinations_;  // switches' LIDs too, with no receivers
  std::vector<Destination> to_regrow_;
  IdVector<SwitchId, LayerSet> wishes_;
  std::uint64_t moved_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace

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
