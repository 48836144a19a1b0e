#include "verify/route_block.h"

namespace osmlash::verify {

RouteBlock::RouteBlock(const SwitchGraph& graph, const SweepOrder& order)
    : graph_(graph),
      order_(order),
      by_link_(graph.links.size()),
      used_(graph),
      discarded_(graph.switches.size()) {}

void RouteBlock::load(std::span<const Destination> destinations, Columns columns) {
  destinations_ = destinations;
  all_ = leaving_home_ = {};
  for (std::size_t at = 0; at < destinations.size(); ++at) all_.insert(at);
  split_by_link(graph_, columns, by_link_);
  for (const SwitchId sw : graph_.switches.ids()) {
    const Switch& from = graph_.switches[sw];
    LidSet forwarded;
    for (std::size_t i = 0; i < used_.word_count(); ++i) {
      std::uint64_t used = 0;
      for (std::size_t n = 64 * i; n < std::min<std::size_t>(from.link_count, 64 * i + 64); ++n) {
        const LidSet& lids = by_link_[static_cast<LinkId>(from.first_link + n)];
        forwarded |= lids;
        used |= std::uint64_t{lids.any()} << n % 64;
      }
      used_.word(sw, i) = used;
    }
    discarded_[sw] = all_ - forwarded;
  }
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
    by_link_[link].insert(position);
    used_.insert(link);
    if (sw == end.at) leaving_home_.insert(position);
  } else if (sw != end.at || port != end.switch_port) {
    discarded_[sw].insert(position);
  }
}

// Every LID is suspect at every switch, until all its entries there lead to switches that are
// clear. That never happens on a forwarding loop, or on the way into one.
LidsBySwitch RouteBlock::leading_to(const LidsBySwitch& dead_ends) const {
  LidsBySwitch suspect(dead_ends.size(), all_);
  order_.sweep([&](SwitchId sw) {
    LidSet still = dead_ends[sw];
    if (!(suspect[sw] - still).any()) return false;
    used_.for_each_from(
        sw, [&](LinkId link) { still |= by_link_[link] & suspect[graph_.links[link].to]; });
    return (std::exchange(suspect[sw], still) - still).any();
  });
  return suspect;
}

}  // namespace osmlash::verify
