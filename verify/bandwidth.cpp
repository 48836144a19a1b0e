#include <algorithm>
#include <iterator>

#include "base/limits.h"
#include "fabric/dice.h"
#include "verify/metrics.h"
#include "verify/route_tree.h"

namespace osmlash {

using namespace verify;

namespace {

// The flows of one pairing.
class Pairing {
 public:
  Pairing(const SwitchGraph& graph, const ForwardingTables& forwarding)
      : graph_(graph),
        forwarding_(forwarding),
        wiring_(graph),
        flows_on_(graph.links.size()),
        last_visitor_(graph.switches.size()) {}

  void add_flow(const Endpoint& source, const Endpoint& destination) {
    if (trace(source.at, destination)) path_ends_.push_back(links_.size());
    links_.resize(path_ends_.empty() ? 0 : path_ends_.back());
  }

  // Also makes room for the next pairing.
  double take_sum_of_shares() {
    std::ranges::fill(flows_on_, 0);
    for (const LinkId link : links_) ++flows_on_[link];
    double sum = 0;
    std::size_t position = 0;
    for (const std::size_t end : path_ends_) {
      std::uint32_t busiest = 1;
      for (; position < end; ++position) busiest = std::max(busiest, flows_on_[links_[position]]);
      sum += 1.0 / busiest;
    }
    links_.clear();
    path_ends_.clear();
    return sum;
  }

 private:
  bool trace(SwitchId sw, const Endpoint& destination) {
    const std::span<const PortNumber> ports = forwarding_.toward(destination.base_lid);
    ++visitor_;
    while (sw != destination.at) {
      const Hop& hop = wiring_.hop(sw, ports[raw(sw)]);
      if (raw(hop.next) == ports.size() || last_visitor_[sw] == visitor_) return false;
      last_visitor_[sw] = visitor_;
      links_.push_back(LinkId{graph_.switches[sw].first_link + hop.link_index});
      sw = hop.next;
    }
    return ports[raw(sw)] == destination.switch_port;
  }

  const SwitchGraph& graph_;
  const ForwardingTables& forwarding_;
  Wiring wiring_;
  std::vector<LinkId> links_;  // of all delivered flows, one path after another
  std::vector<std::size_t> path_ends_;
  IdVector<LinkId, std::uint32_t> flows_on_;
  IdVector<SwitchId, std::uint32_t> last_visitor_;
  std::uint32_t visitor_ = 0;
};

}  // namespace

double measure_bandwidth(const SwitchGraph& graph, const ForwardingTables& forwarding) {
  std::vector<Endpoint> hosts;
  std::ranges::copy_if(graph.endpoints, std::back_inserter(hosts), &Endpoint::is_host);
  const std::size_t flows = hosts.size() - hosts.size() % 2;
  if (flows == 0) return 0;
  std::ranges::sort(hosts, {}, &Endpoint::base_lid);

  Pairing pairing(graph, forwarding);
  double sum = 0;
  for (unsigned round = 0; round < limits::bandwidth_pairings; ++round) {
    std::vector<Endpoint> drawn = hosts;
    Dice(round).shuffle(drawn);
    for (std::size_t i = 0; i < flows; ++i) pairing.add_flow(drawn[i], drawn[i ^ 1U]);
    sum += pairing.take_sum_of_shares();
  }
  return sum / static_cast<double>(flows * limits::bandwidth_pairings);
}

}  // namespace osmlash
