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
  return lost_among([](LinkId) { return true; });
}

std::vector<Break> Inheritance::lost_escape_cables() const {
  return lost_among([&](LinkId link) {
    return std::ranges::any_of(old_.layering.escape_trees,
                               [&](const EscapeTree& tree) { return tree.contains[link] != 0; });
  });
}

std::vector<Break> Inheritance::lost_among(const std::function<bool(LinkId)>& counts) const {
  IdVector<SwitchId, SwitchId> new_switch(old_graph_.switches.size(), no_switch);
  for (const SwitchId sw : graph_.switches.ids()) {
    if (match_.old_switch[sw] != no_switch) new_switch[match_.old_switch[sw]] = sw;
  }
  std::vector<Break> lost;
  for (const LinkId id : old_graph_.links.ids()) {
    const Link& old = old_graph_.links[id];
    const SwitchId at = new_switch[old.from];
    if (at == no_switch || graph_.link_at(at, old.from_port) != no_link) continue;
    if (counts(id)) lost.push_back({at, old.from_port, new_switch[old.to]});
  }
  return lost;
}

IdVector<LinkId, std::uint8_t> Inheritance::new_links() const {
  IdVector<LinkId, std::uint8_t> is_new(match_.new_links > 0 ? graph_.links.size() : 0);
  for (const LinkId link : is_new.ids()) is_new[link] = match_.old_link[link] == no_link ? 1 : 0;
  return is_new;
}

ForwardingTables Inheritance::entries() const {
  ForwardingTables forwarding(graph_);
  for (std::size_t i = 0; i < graph_.endpoints.size(); ++i) {
    if (match_.old_endpoint[i] == nullptr) continue;
    std::uint16_t old_lid = raw(match_.old_endpoint[i]->base_lid);
    for (const Lid lid : graph_.endpoints[i].lids()) {
      const auto old = old_.forwarding.toward(Lid{old_lid++});
      const Column column = forwarding.toward(lid);
      if (match_.same_switches) {
        std::copy(old.data(), old.data() + old.size(), column.data());
      } else {
        std::ranges::transform(match_.old_switch, column.begin(), [&](SwitchId sw) {
          return sw == no_switch ? no_port : old[raw(sw)];
        });
      }
    }
  }
  return forwarding;
}

ForwardingTables Inheritance::finished_entries() const {
  const auto same = [](const Endpoint& end, const Endpoint* old) {
    return old != nullptr && old->base_lid == end.base_lid;
  };
  const bool alike = match_.same_switches &&
                     graph_.endpoints.size() == old_graph_.endpoints.size() &&
                     std::ranges::equal(graph_.endpoints, match_.old_endpoint, same);
  return alike ? old_.forwarding.shared() : entries();
}

std::vector<EscapeTree> Inheritance::escape_trees() const {
  std::vector<EscapeTree> trees;
  for (const EscapeTree& tree : old_.layering.escape_trees) {
    trees.push_back({renumbered(tree.contains, match_)});
  }
  return trees;
}

Layering Inheritance::layering() const {
  const Layering& old = old_.layering;
  Layering layering{old.scheme, PairLayers(graph_.switches.size(), old.scheme), escape_trees()};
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

ChannelOrder Inheritance::order() const {
  ChannelOrder order(old_.layering.scheme.count, LinkRanks(graph_.links.size()));
  std::ranges::transform(old_.order, order.begin(),
                         [&](const LinkRanks& old) { return renumbered(old, match_); });
  return order;
}

LoadCounts Inheritance::loads(const LoadCounts& old) const {
  const Turns turns(graph_);
  const Turns old_turns(old_graph_);
  LoadCounts counts{renumbered(old.on_link, match_), IdVector<TurnId, std::int32_t>(turns.size()),
                    renumbered(old.trees, match_)};
  for (const LinkId first : graph_.links.ids()) {
    const LinkId old_first = match_.old_link[first];
    for (const LinkId second : graph_.links_from(graph_.links[first].to)) {
      counts.on_turn[turns.id(first, second)] =
          old.on_turn[old_turns.id(old_first, match_.old_link[second])];
    }
  }
  return counts;
}

std::vector<std::uint32_t> Inheritance::added_endpoints() const {
  constexpr std::uint32_t gone = UINT32_MAX;
  std::vector<std::uint32_t> position(old_graph_.endpoints.size(), gone);
  for (std::uint32_t i = 0; i < graph_.endpoints.size(); ++i) {
    const Endpoint* old = match_.old_endpoint[i];
    if (old != nullptr) position[static_cast<std::size_t>(old - old_graph_.endpoints.data())] = i;
  }
  std::vector<std::uint32_t> late;
  for (const std::uint32_t old : old_.added_endpoints) {
    if (position[old] != gone) late.push_back(position[old]);
  }
  return late;
}

}  // namespace osmlash
