#include "routing/inheritance.h"

#include <algorithm>

namespace osmlash {
namespace {

// A new link gets 0.
template <class T>
IdVector<LinkId, T> renumbered(const IdVector<LinkId, T>& old_values, const Matching& match) {
  IdVector<LinkId, T> values(match.old_link.size());
  std::ranges::transform(match.old_link, values.begin(),
                         [&](LinkId old) { return old == no_link ? T{0} : old_values[old]; });
  return values;
}

}  // namespace

Inheritance::Inheritance(const SwitchGraph& graph, const SwitchGraph& old_graph,
                         const ForwardingTables& old_forwarding, const Layering& old_layering)
    : graph_(graph),
      old_graph_(old_graph),
      old_forwarding_(old_forwarding),
      old_(old_layering),
      match_(graph, old_graph) {}

std::vector<Break> Inheritance::lost_cables() const {
  IdVector<SwitchId, SwitchId> new_switch(old_graph_.switches.size(), no_switch);
  for (const SwitchId sw : graph_.switches.ids()) {
    if (match_.old_switch[sw] != no_switch) new_switch[match_.old_switch[sw]] = sw;
  }
  std::vector<Break> lost;
  for (const Link& old : old_graph_.links) {
    const SwitchId at = new_switch[old.from];
    if (at == no_switch || graph_.link_at(at, old.from_port) != no_link) continue;
    lost.push_back({at, old.from_port, new_switch[old.to]});
  }
  return lost;
}

void Inheritance::copy_routes(Draft& draft) const {
  copy_entries(draft.forwarding);
  draft.pair_layers = pair_layers();
  for (const Backbone& old : old_.backbones) {
    draft.backbones.push_back({renumbered(old.contains, match_)});
  }
}

void Inheritance::copy_entries(ForwardingTables& forwarding) const {
  IdVector<Lid, SwitchId> old_root(graph_.lid_limit, no_switch);
  for (const Endpoint& endpoint : old_graph_.endpoints) {
    for (const Lid lid : endpoint.lids()) {
      if (raw(lid) < old_root.size()) old_root[lid] = endpoint.at;
    }
  }
  for (const Endpoint& endpoint : graph_.endpoints) {
    for (const Lid lid : endpoint.lids()) {
      if (old_root[lid] == no_switch || old_root[lid] != match_.old_switch[endpoint.at]) continue;
      const auto old = old_forwarding_.toward(lid);
      const Column column = forwarding.toward(lid);
      if (match_.same_switches) {
        std::copy(old.data(), old.data() + old.size(), column.data());
      } else {
        std::ranges::transform(match_.old_switch, column.begin(), [&](SwitchId sw) {
          return sw == no_switch ? no_port : old[raw(sw)];
        });
      }
      column[raw(endpoint.at)] = endpoint.switch_port;
    }
  }
}

PairLayers Inheritance::pair_layers() const {
  PairLayers layers(graph_.switches.size(), old_.shape);
  if (old_.shape.count == 1) return layers;
  for (const SwitchId a : graph_.switches.ids()) {
    for (const SwitchId b : IdRange<SwitchId>(0, raw(a))) {
      if (match_.old_switch[a] == no_switch || match_.old_switch[b] == no_switch) continue;
      layers.set(a, b, old_.pair_layers.at(match_.old_switch[a], match_.old_switch[b]));
    }
  }
  return layers;
}

std::vector<LinkRanks> Inheritance::ranks() const {
  std::vector ranks(old_.shape.count, LinkRanks(graph_.links.size()));
  std::ranges::transform(old_.books.ranks, ranks.begin(),
                         [&](const LinkRanks& old) { return renumbered(old, match_); });
  return ranks;
}

bool Inheritance::has_valid_books() const {
  const auto same = [](const Endpoint& a, const Endpoint& b) {
    return a.at == b.at && a.switch_port == b.switch_port && a.base_lid == b.base_lid &&
           a.lid_count == b.lid_count;
  };
  return !old_.books.held.empty() && match_.same_switches && match_.new_links == 0 &&
         std::ranges::equal(graph_.endpoints, old_graph_.endpoints, same);
}

TurnUse Inheritance::copy_books(Draft& draft) const {
  const Turns old_turns(old_graph_);
  const Turns& turns = *draft.turns;
  const LoadCounts& old = old_.books.loads;
  LoadCounts counts{renumbered(old.on_link, match_), IdVector<TurnId, std::int32_t>(turns.size()),
                    renumbered(old.trees, match_)};
  TurnUse held(turns.size());
  for (const LinkId first : graph_.links.ids()) {
    for (const LinkId second : graph_.links_from(graph_.links[first].to)) {
      const TurnId old_turn = old_turns.id(match_.old_link[first], match_.old_link[second]);
      const TurnId turn = turns.id(first, second);
      counts.on_turn[turn] = old.on_turn[old_turn];
      held[turn] = old_.books.held[old_turn];
    }
  }
  draft.loads.set_counts(std::move(counts));
  return held;
}

}  // namespace osmlash
