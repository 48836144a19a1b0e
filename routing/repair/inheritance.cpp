#include "routing/repair/inheritance.h"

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

IdVector<LinkId, std::uint8_t> Inheritance::new_links() const {
  IdVector<LinkId, std::uint8_t> is_new(match_.new_links > 0 ? graph_.links.size() : 0);
  for (const LinkId link : is_new.ids()) is_new[link] = match_.old_link[link] == no_link ? 1 : 0;
  return is_new;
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
      const auto old = old_.forwarding.toward(lid);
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

Layering Inheritance::layering() const {
  const Layering& old = old_.layering;
  Layering layering{old.scheme, PairLayers(graph_.switches.size(), old.scheme), {}};
  for (const EscapeTree& tree : old.escape_trees) {
    layering.escape_trees.push_back({renumbered(tree.contains, match_)});
  }
  if (old.scheme.count == 1) return layering;
  for (const SwitchId a : graph_.switches.ids()) {
    for (const SwitchId b : IdRange<SwitchId>(0, raw(a))) {
      if (match_.old_switch[a] == no_switch || match_.old_switch[b] == no_switch) continue;
      layering.pair_layers.set(a, b,
                               old.pair_layers.at(match_.old_switch[a], match_.old_switch[b]));
    }
  }
  return layering;
}

std::vector<LinkRanks> Inheritance::ranks() const {
  std::vector ranks(old_.layering.scheme.count, LinkRanks(graph_.links.size()));
  std::ranges::transform(old_.repair_state.ranks, ranks.begin(),
                         [&](const LinkRanks& old) { return renumbered(old, match_); });
  return ranks;
}

bool Inheritance::state_applies() const {
  const auto same = [](const Endpoint& a, const Endpoint& b) {
    return a.at == b.at && a.switch_port == b.switch_port && a.base_lid == b.base_lid &&
           a.lid_count == b.lid_count;
  };
  return !old_.repair_state.dependencies.empty() && match_.same_switches && match_.new_links == 0 &&
         std::ranges::equal(graph_.endpoints, old_graph_.endpoints, same);
}

TurnLayers Inheritance::copy_state(Paths& paths) const {
  const Turns old_turns(old_graph_);
  const Turns& turns = paths.network->turns;
  const LoadCounts& old = old_.repair_state.loads;
  LoadCounts counts{renumbered(old.on_link, match_), IdVector<TurnId, std::int32_t>(turns.size()),
                    renumbered(old.trees, match_)};
  TurnLayers held(turns.size());
  paths.network->for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    const TurnId old_turn = old_turns.id(match_.old_link[first], match_.old_link[second]);
    counts.on_turn[turn] = old.on_turn[old_turn];
    held[turn] = old_.repair_state.dependencies[old_turn];
  });
  paths.loads.set_counts(std::move(counts));
  return held;
}

}  // namespace osmlash
