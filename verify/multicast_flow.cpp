#include "verify/multicast_flow.h"

#include <algorithm>

namespace osmlash::verify {
namespace {

class Flood {
 public:
  Flood(const Lanes& lanes, const MulticastTree& tree, Drops& drops, const TurnVisitor& visit)
      : lanes_(lanes),
        graph_(lanes.graph),
        tree_(tree),
        drops_(drops),
        visit_(visit),
        carried_(graph_.switches.size()) {}

  void run() {
    const SlSet classes = lanes_.classes_of(tree_.sls);
    for (const SwitchId sw : graph_.switches.ids()) {
      if (tree_.ports[sw].empty()) continue;
      // Members that have a row and their SLs in common differ only in not hearing themselves, so
      // any two of them do all that the rest would.
      std::map<std::pair<unsigned, SlSet>, unsigned> alike;
      for (const Endpoint& member : graph_.endpoints_at(sw)) {
        if (!lanes_.takes_part(member) || !lists(sw, member.switch_port)) continue;
        const SlSet sent = drops_.pass(lanes_, member, classes);
        if (++alike[{lanes_.row(sw, member.switch_port), sent}] > 2) continue;
        arrivals_.push_back({sw, member.switch_port, sent});
      }
    }
    while (!arrivals_.empty()) {
      const Arrival arrival = arrivals_.back();
      arrivals_.pop_back();
      for (const PortNumber out : tree_.ports[arrival.at]) {
        if (out != arrival.port && exists(arrival.at, out)) copy(arrival, out);
      }
    }
  }

 private:
  struct Arrival {
    SwitchId at;
    PortNumber port;
    SlSet classes;
  };

  bool lists(SwitchId sw, PortNumber port) const {
    return std::ranges::find(tree_.ports[sw], port) != tree_.ports[sw].end();
  }
  bool exists(SwitchId sw, PortNumber port) const {
    return raw(port) < graph_.switches[sw].link_at.size();
  }

  void copy(const Arrival& arrival, PortNumber out) {
    const Switch& sw = graph_.switches[arrival.at];
    const unsigned row = lanes_.row(arrival.at, arrival.port);
    const SlSet passed = drops_.pass(lanes_, arrival.at, row, out, arrival.classes);
    if (passed == 0) return;
    const LinkId id = sw.link_at[out];
    if (id == no_link) {
      const auto peer = lanes_.fabric.port({sw.node, out}).peer;
      if (peer && peer->node == sw.node) drops_.by_port[{sw.node, out}].circulates = true;
      return;
    }
    carried_[arrival.at].resize(std::size_t{sw.link_count} * lanes_.row_count());
    SlSet& known = carried_[arrival.at][(raw(id) - sw.first_link) * lanes_.row_count() + row];
    const auto fresh = static_cast<SlSet>(passed & ~known);
    if (fresh == 0) return;
    known |= fresh;
    const Link& link = graph_.links[id];
    arrivals_.push_back({link.to, link.to_port, fresh});
    visit_(id, row, fresh, PortNumber{0});  // the link is used even if the tree ends there
    for (const PortNumber onward : tree_.ports[link.to]) {
      if (onward == link.to_port || !exists(link.to, onward)) continue;
      if (graph_.switches[link.to].link_at[onward] != no_link) visit_(id, row, fresh, onward);
    }
  }

  const Lanes& lanes_;
  const SwitchGraph& graph_;
  const MulticastTree& tree_;
  Drops& drops_;
  const TurnVisitor& visit_;
  std::vector<Arrival> arrivals_;
  IdVector<SwitchId, std::vector<SlSet>> carried_;  // by out-link and row
};

}  // namespace

void flow_multicast(const Lanes& lanes, const MulticastTree& tree, Drops& drops,
                    const TurnVisitor& visit) {
  Flood(lanes, tree, drops, visit).run();
}

}  // namespace osmlash::verify
