#include "verify/route_block.h"

namespace osmlash::verify {

RouteBlock::RouteBlock(const SwitchGraph& graph, const SweepOrder& order)
    : graph_(graph), order_(order), use_(graph), discarded_(graph.switches.size()) {}

void RouteBlock::load(std::span<const Destination> destinations, Columns columns) {
  destinations_ = destinations;
  all_ = leaving_home_ = {};
  split_by_link(graph_, columns, use_);
  for (std::size_t at = 0; at < destinations.size(); ++at) all_.insert(at);
  for (const SwitchId sw : graph_.switches.ids()) discarded_[sw] = all_ - use_.by_switch[sw];
  for (std::size_t at = 0; at < destinations.size(); ++at) {
    const Endpoint& end = *destinations[at].end;
    const PortNumber port = columns[at][raw(end.at)];
    if (port == end.switch_port) discarded_[end.at].erase(at);
    if (graph_.link_at(end.at, port) != no_link) leaving_home_.insert(at);
  }
}

void RouteBlock::add_entry(SwitchId sw, std::size_t position, PortNumber port) {
  const Endpoint& end = *destinations_[position].end;
  if (const LinkId link = graph_.link_at(sw, port); link != no_link) {
    if (use_.links.insert(link)) use_.by_link[link] = {};
    use_.by_link[link].insert(position);
    use_.by_switch[sw].insert(position);
    if (sw == end.at) leaving_home_.insert(position);
  } else if (sw != end.at || port != end.switch_port) {
    discarded_[sw].insert(position);
  }
}

void RouteBlock::close(std::span<const LinkId> links) {
  for (const LinkId link : links) {
    const SwitchId sw = graph_.links[link].from;
    if (!use_.links.contains(sw, link)) continue;
    discarded_[sw] |= over(link);
    use_.links.erase(link);
    use_.by_switch[sw] = {};
    for (const LinkId other : graph_.links_from(sw)) {
      if (use_.links.contains(sw, other)) use_.by_switch[sw] |= over(other);
    }
  }
}

// Every LID is suspect at every switch, until all its entries there lead to switches that are
// clear. That never happens on a forwarding loop, or on the way into one.
LidsBySwitch RouteBlock::leading_to(const LidsBySwitch& dead_ends) const {
  LidsBySwitch suspect = use_.by_switch;
  for (const SwitchId sw : suspect.ids()) suspect[sw] |= dead_ends[sw];
  const auto& far_ends = order_.far_ends();
  IdVector<SwitchId, std::uint8_t> has_news(suspect.size());
  const auto tell_neighbours = [&](SwitchId sw) {
    std::uint8_t* const flags = has_news.data();
    const Switch& from = graph_.switches[sw];
    for (const std::uint32_t end : std::span(far_ends).subspan(from.first_link, from.link_count)) {
      flags[end] = 1;
    }
  };
  for (const SwitchId sw : suspect.ids()) {
    if ((all_ - suspect[sw]).any()) tell_neighbours(sw);
  }
  order_.sweep([&](SwitchId sw) {
    if (std::exchange(has_news[sw], 0) == 0 || !(suspect[sw] - dead_ends[sw]).any()) return false;
    LidSet still = dead_ends[sw];
    use_.links.for_each_word(sw, [&](LinkId first, std::uint64_t bits) {
      gather(still, &over(first), bits, suspect.data(), &far_ends[first]);
    });
    if (!(suspect[sw] - still).any()) return false;
    suspect[sw] = still;
    tell_neighbours(sw);
    return true;
  });
  return suspect;
}

}  // namespace osmlash::verify
