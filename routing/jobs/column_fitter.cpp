#include "routing/jobs/column_fitter.h"

#include <algorithm>

namespace osmlash {

ColumnFitter::ColumnFitter(const UsualRoutes& usual, TurnGate& gate)
    : usual_(usual), gate_(gate), entries_(usual.graph.switches.size()) {
  // One spare column stands for every port past the last.
  for (const Switch& sw : usual.graph.switches) ports_ = std::max(ports_, sw.link_at.size() + 1);
  step_at_.assign(entries_.size() * ports_, {no_link, no_switch});
  for (const LinkId id : usual.graph.links.ids()) {
    const Link& link = usual.graph.links[id];
    if (usual.avoided[id] == 0)
      step_at_[raw(link.from) * ports_ + raw(link.from_port)] = {id, link.to};
  }
}

void ColumnFitter::start(SwitchId root, std::span<const PortNumber> column) {
  root_ = root;
  layer_of_ = usual_.layering.pair_layers.with(root);
  waiting_.clear();
  for (const SwitchId sw : entries_.ids()) {
    const std::size_t port = std::min<std::size_t>(raw(column[raw(sw)]), ports_ - 1);
    const auto [link, to] = step_at_[raw(sw) * ports_ + port];
    entries_[sw] = {link, to};
  }
  entries_[root] = {no_link, root, 0, State::Joined, usual_.layering.scheme.all()};
}

bool ColumnFitter::try_join_all(SwitchId root, std::span<const PortNumber> usual,
                                std::span<const LinkId> tree, bool as_transit) {
  const SwitchGraph& graph = usual_.graph;
  start(root, usual);
  for (const LinkId link : tree) entries_[graph.links[link].from] = {link, graph.links[link].to};
  for (const LinkId link : tree) {
    if (!follow(graph.links[link].from, {.reorders = true})) return false;
  }
  for (const SwitchId sw : entries_.ids()) {
    if (entries_[sw].state == State::Unseen && usual[raw(sw)] != no_port)
      follow(sw, {.as_transit = as_transit});
  }
  rerouted_ = waiting_;
  const std::array<Effort, 4> efforts{{{false, true}, {true, true}, {false, false}, {true, false}}};
  const std::size_t least = as_transit ? 0 : 2;
  for (std::size_t effort = least; !waiting_.empty();) {
    if (effort == efforts.size()) return false;
    const auto joins = [&](SwitchId sw) { return try_join_anywhere(sw, efforts[effort]); };
    effort = std::erase_if(waiting_, joins) > 0 ? least : effort + 1;
  }
  return true;
}

// The second try moves more entries, but strands fewer switches behind an unsafe first turn.
bool ColumnFitter::try_fit(SwitchId root, Lid lid, std::span<const LinkId> tree, Column column) {
  const SwitchGraph& graph = usual_.graph;
  const auto usual = usual_.forwarding.toward(lid);
  if (!try_join_all(root, usual, tree, false) && !try_join_all(root, usual, tree, true))
    return false;
  std::ranges::copy(usual, column.begin());
  const auto write = [&](LinkId link) {
    column[raw(graph.links[link].from)] = graph.links[link].from_port;
  };
  for (const LinkId link : tree) write(link);
  for (const SwitchId sw : rerouted_) write(entries_[sw].link);
  return true;
}

bool ColumnFitter::try_take(SwitchId root, Lid lid, std::span<const PortNumber> column) {
  const auto usual = usual_.forwarding.toward(lid);
  if (column[raw(root)] != usual[raw(root)]) return false;
  start(root, column);
  for (const SwitchId sw : entries_.ids()) {
    const bool fits = usual[raw(sw)] == no_port
                          ? column[raw(sw)] == no_port
                          : entries_[sw].state == State::Joined || follow(sw, {.reorders = true});
    if (!fits) return false;
  }
  return true;
}

// Joins the switch, and those on its way, by the links that they have. The rest must wait.
bool ColumnFitter::follow(SwitchId sw, Effort effort) {
  for (SwitchId at = sw; at != no_switch && entries_[at].state == State::Unseen;
       at = entries_[at].next) {
    entries_[at].state = State::Waiting;
    chain_.push_back(at);
  }
  for (; !chain_.empty(); chain_.pop_back()) {
    const SwitchId at = chain_.back();
    if (!try_join(at, entries_[at].link, effort)) waiting_.push_back(at);
  }
  return entries_[sw].state == State::Joined;
}

bool ColumnFitter::allows(LinkId in, LinkId out, Layer layer, Effort effort) const {
  return !effort.reorders ? gate_.fits(in, out, layer)
                          : gate_.ask(in, out, layer) != TurnGate::Answer::Refused;
}

bool ColumnFitter::try_join(SwitchId sw, LinkId link, Effort effort) {
  if (link == no_link) return false;
  const SwitchId next = link == entries_[sw].link ? entries_[sw].next : usual_.graph.links[link].to;
  if (entries_[next].state != State::Joined) return false;
  const Layer layer = layer_of_[raw(sw)];
  const bool bound = effort.as_transit || gate_.binds_first_turn(layer);
  const auto all_turns = [&](auto accept) {
    if (bound && next != root_ && !accept(link, entries_[next].link)) return false;
    for (SwitchId at = next; (entries_[at].open & only(layer)) == 0; at = entries_[at].next) {
      const Entry& entry = entries_[at];
      if (entry.next != root_ && !accept(entry.link, entries_[entry.next].link)) return false;
    }
    return true;
  };
  if (!all_turns([&](LinkId in, LinkId out) { return allows(in, out, layer, effort); }))
    return false;
  if (gate_.is_open() &&
      !all_turns([&](LinkId in, LinkId out) { return gate_.try_take(in, out, layer); }))
    return false;
  for (SwitchId at = next; (entries_[at].open & only(layer)) == 0; at = entries_[at].next) {
    entries_[at].open |= only(layer);
  }
  entries_[sw] = {link, next, static_cast<std::uint16_t>(entries_[next].hops + 1), State::Joined,
                  bound ? only(layer) : LayerSet{0}};
  return true;
}

bool ColumnFitter::try_join_anywhere(SwitchId sw, Effort effort) {
  if (try_join(sw, entries_[sw].link, effort)) return true;
  options_.clear();
  for (const LinkId link : usual_.graph.links_from(sw)) {
    const Entry& next = entries_[usual_.graph.links[link].to];
    if (usual_.avoided[link] == 0 && next.state == State::Joined)
      options_.emplace_back(next.hops, link);
  }
  std::ranges::sort(options_);
  return std::ranges::any_of(
      options_, [&](const auto& option) { return try_join(sw, option.second, effort); });
}

}  // namespace osmlash
