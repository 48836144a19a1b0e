#include "engine/lanes_in_force.h"

#include <algorithm>

#include "base/limits.h"

namespace osmlash {
namespace {

IdVector<LinkId, std::uint8_t> marked_links(const SwitchGraph& graph,
                                            std::span<const LinkId> links) {
  IdVector<LinkId, std::uint8_t> marks(graph.links.size());
  for (const LinkId link : links) marks[link] = 1;
  return marks;
}

EscapeTree cables_of(const SwitchGraph& graph, const MulticastTree& tree) {
  EscapeTree cables = EscapeTree::none(graph);
  for (const SwitchId sw : tree.ports.ids()) {
    for (const PortNumber port : tree.ports[sw]) {
      if (const LinkId link = graph.link_at(sw, port); link != no_link) cables.add(graph, link);
    }
  }
  return cables;
}

void intersect(EscapeTree& tree, const EscapeTree& other) {
  std::ranges::transform(tree.contains, other.contains, tree.contains.begin(), std::ranges::min);
}

bool is_subtree(const EscapeTree& part, const EscapeTree& whole) {
  return std::ranges::equal(part.contains, whole.contains, std::less_equal{});
}

}  // namespace

Layering one_vl_layering(const SwitchGraph& graph) {
  return {LayerScheme::one_vl(), PairLayers(graph.switches.size(), LayerScheme::one_vl()), {}};
}

LanesInForce::LanesInForce(const SwitchGraph& graph, const TablesInForce& in_force) {
  const auto& tables = in_force.tables.sl2vl.switches;
  const auto is_inactive = marked_links(graph, in_force.inactive);
  for (const SwitchId sw : graph.switches.ids()) {
    if (std::ranges::binary_search(in_force.unknown_sl2vl, sw)) continue;
    std::vector<PortNumber> ports;
    for (const LinkId link : graph.links_from(sw)) {
      if (is_inactive[link] == 0 && ports.size() < 2) ports.push_back(graph.links[link].from_port);
    }
    if (ports.size() < 2) continue;
    const Sl2Vl first = tables.empty() ? Sl2Vl{} : tables[sw].at(PortNumber{0}, ports[0]);
    const Sl2Vl later = tables.empty() ? Sl2Vl{} : tables[sw].at(ports[1], ports[0]);
    if (is_known && (first != entry || later != inner)) {
      entry = inner = {};
      is_known = false;
      return;
    }
    entry = first;
    inner = later;
    is_known = true;
  }
}

Layering LanesInForce::layering(const SwitchGraph& graph, const PathSls& sls) const {
  const auto [lowest, highest] = std::ranges::minmax(sls.by_groups);
  if (raw(highest) >= sl_count) return one_vl_layering(graph);
  LayerScheme scheme{raw(highest) - raw(lowest) + 1U, 0};
  if (scheme.count > limits::max_layers) return one_vl_layering(graph);
  unsigned vls = 0;
  for (const Layer layer : LayersIn{scheme.all()}) {
    const auto sl = static_cast<Sl>(raw(lowest) + layer);
    vls |= 1U << raw(inner[sl]);
    if (entry[sl] != inner[sl]) scheme.entering |= only(layer);
  }
  if (static_cast<unsigned>(std::popcount(vls)) < scheme.count) return one_vl_layering(graph);
  // Any SL may be in use, and some may have no entry VL.
  for (const Sl sl : IdRange<Sl>(0, sls.group_count == 1 ? sl_count : 0)) {
    if (inner[sl] == entry[lowest]) return one_vl_layering(graph);
  }

  Layering layering{scheme, PairLayers(graph.switches.size(), scheme), {}};
  std::vector<std::pair<SwitchId, Lid>> speakers;
  for (const Endpoint& end : graph.endpoints) {
    if (sls.group(end.base_lid) != 0 && (speakers.empty() || speakers.back().first != end.at))
      speakers.emplace_back(end.at, end.base_lid);
  }
  for (const auto& [a, from] : speakers) {
    for (const auto& [b, to] : speakers) {
      layering.pair_layers.set(a, b, static_cast<Layer>(raw(sls.at(from, to)) - raw(lowest)));
    }
  }
  return layering;
}

Sl2VlTables LanesInForce::extended(const TablesInForce& in_force, const Plan& plan) const {
  const SwitchGraph& graph = plan.graph;
  const auto is_inactive = marked_links(graph, in_force.inactive);
  Sl2VlTables tables = in_force.tables.sl2vl;
  tables.unknown.clear();
  for (const SwitchId sw : tables.switches.ids()) {
    const auto& link_at = graph.switches[sw].link_at;
    const bool is_unknown = std::ranges::binary_search(in_force.unknown_sl2vl, sw);
    if (!is_unknown && std::ranges::none_of(link_at, [&](LinkId link) {
          return link != no_link && is_inactive[link] != 0;
        })) {
      continue;
    }
    SwitchSl2Vl renewed{{}, {{}, {}}};
    for (const PortNumber port : link_at.ids()) {
      const bool is_link = link_at[port] != no_link;
      const Sl2Vl edge = is_unknown ? Sl2Vl{} : tables.switches[sw].at(PortNumber{0}, port);
      renewed.row_of.push_back(is_link ? 1 : 0);
      renewed.rows[0].push_back(is_link ? entry : edge);
      renewed.rows[1].push_back(is_link ? inner : edge);
    }
    tables.switches[sw] = std::move(renewed);
  }
  return tables;
}

KeptMulticast::KeptMulticast(const SwitchGraph& graph, std::span<const MulticastTree> in_force,
                             std::span<const MulticastTree> planned)
    : graph_(graph), planned_(planned) {
  for (const MulticastTree& tree : planned) {
    const EscapeTree wanted = cables_of(graph, tree);
    EscapeTree& used = used_.emplace_back(EscapeTree::none(graph));
    EscapeTree& common = common_.emplace_back(wanted);
    SlSet old_sls = 0;
    for (const MulticastTree& old : in_force) {
      if ((old.sls & tree.sls) == 0) continue;
      const EscapeTree cables = cables_of(graph, old);
      intersect(common, cables);
      old_sls |= old.sls;
      std::ranges::transform(used.contains, cables.contains, used.contains.begin(),
                             std::ranges::max);
    }
    // On an SL that had no tree, even these cables would bring new dependencies.
    if ((tree.sls & ~old_sls) != 0) common = EscapeTree::none(graph);
    trees.push_back(is_subtree(used, wanted) ? used : common);
  }
}

void KeptMulticast::keep_only(const EscapeTree& cables) {
  EscapeTree left = cables;
  for (const EscapeTree& tree : trees) intersect(left, tree);
  std::ranges::fill(trees, left);
}

std::optional<WriteMulticast> KeptMulticast::pruning() const {
  if (trees == used_) return std::nullopt;
  WriteMulticast step{{planned_.begin(), planned_.end()}};
  for (std::size_t i = 0; i < trees.size(); ++i) {
    for (const SwitchId sw : graph_.switches.ids()) {
      std::erase_if(step.trees[i].ports[sw], [&](PortNumber port) {
        const LinkId link = graph_.link_at(sw, port);
        return link != no_link && (trees[i].contains[link] & common_[i].contains[link]) == 0;
      });
    }
  }
  return step;
}

}  // namespace osmlash
