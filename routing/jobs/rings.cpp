// Negotiated congestion, as in McMurchie and Ebeling's PathFinder: flows that collide choose again,
// round after round, and a link grows dearer each time that it is fought over.
#include "routing/jobs/rings.h"

#include <algorithm>

#include "routing/jobs/path_search.h"
#include "routing/model/tuning.h"

namespace osmlash {
namespace {

class Negotiation {
 public:
  Negotiation(const SwitchGraph& graph, const Routing& routing, std::span<const RingFlow> flows,
              const ForwardingTables& forwarding)
      : graph_(graph),
        flows_(flows),
        forwarding_(forwarding),
        users_(graph.links.size()),
        weights_(graph.links.size()),
        history_(graph.links.size()),
        search_(graph, routing, [this](LinkId link, bool in_use) { return cost(link, in_use); }) {
    for (const RingFlow& flow : flows) {
      Path& path = paths_.emplace_back();
      for (SwitchId sw = flow.from; sw != flow.to; sw = graph.links[path.back()].to) {
        const LinkId link = graph.link_at(sw, forwarding.at(sw, flow.lid));
        if (link == no_link) break;  // it is on another island
        path.push_back(link);
      }
      count(flow, path, 1);
    }
  }

  std::vector<Path> settle() {
    std::vector<Path> best = paths_;
    float least = slowdown();
    for (unsigned stale = 0; least > 0 && stale < tuning::fruitless_ring_rounds; ++stale) {
      for (std::size_t i = 0; i < flows_.size(); ++i) {
        if (flows_[i].is_movable && slowdown(paths_[i]) > 0) choose_again(flows_[i], paths_[i]);
      }
      if (const float now = slowdown(); now < least * tuning::ring_round_gain) {
        least = now;
        best = paths_;
        stale = 0;
      }
      for (const LinkId link : users_.ids()) {
        if (users_[link] > 1) history_[link] += tuning::ring_history_step;
      }
    }
    return best;
  }

 private:
  // A collision slows this flow's job and the other's.
  float cost(LinkId link, bool in_use) const {
    const float met = (static_cast<float>(users_[link]) + weights_[link] / own_weight_) / 2;
    return (met + 1) * slowness_[link] - 1 + history_[link] +
           (in_use ? 0 : tuning::moved_entry_cost);
  }
  float slowdown(const Path& path) const {
    float worst = 1;
    for (const LinkId link : path) {
      worst = std::max(worst, static_cast<float>(users_[link]) * slowness_[link]);
    }
    return worst - 1;
  }
  float slowdown() const {
    float sum = 0;
    for (std::size_t i = 0; i < paths_.size(); ++i) sum += flows_[i].weight * slowdown(paths_[i]);
    return sum;
  }
  void count(const RingFlow& flow, const Path& path, int change) {
    for (const LinkId link : path) {
      users_[link] += change;
      weights_[link] += static_cast<float>(change) * flow.weight;
    }
  }
  void choose_again(const RingFlow& flow, Path& path) {
    count(flow, path, -1);
    own_weight_ = flow.weight;
    const auto column = forwarding_.toward(flow.lid);
    const auto total = [&](const Path& links) {
      float sum = 0;
      for (const LinkId id : links) {
        sum += cost(id, column[raw(graph_.links[id].from)] == graph_.links[id].from_port);
      }
      return sum;
    };
    Path other = search_.cheapest(flow.from, flow.to, column);
    if (!other.empty() && total(other) < total(path)) path = std::move(other);
    count(flow, path, 1);
  }

  const SwitchGraph& graph_;
  std::span<const RingFlow> flows_;
  const ForwardingTables& forwarding_;
  IdVector<LinkId, float> slowness_ = slowness_of_links(graph_);
  std::vector<Path> paths_;
  IdVector<LinkId, int> users_;
  IdVector<LinkId, float> weights_;
  IdVector<LinkId, float> history_;
  float own_weight_ = 1;
  PathSearch search_;
};

}  // namespace

void route_rings(const SwitchGraph& graph, const Routing& routing, std::span<const RingFlow> flows,
                 ForwardingTables& forwarding) {
  const std::vector<Path> paths = Negotiation(graph, routing, flows, forwarding).settle();
  for (std::size_t i = 0; i < flows.size(); ++i) {
    if (!flows[i].is_movable) continue;
    for (const LinkId link : paths[i]) {
      forwarding.at(graph.links[link].from, flows[i].lid) = graph.links[link].from_port;
    }
  }
}

bool fits_routing(const Routing& routing, TreeReader& reader, SwitchId root,
                  std::span<const PortNumber> column) {
  const SinkTree& tree = reader.read(column, root);
  bool fits = tree.order.size() == column.size();
  TreeDependencies().for_each(
      tree, routing.layering.pair_layers.with(root), routing.layering.scheme,
      [&](LinkId first, LinkId second, LayerSet layers) {
        fits = fits && (layers & ~ascending_layers(routing.order, first, second)) == 0;
      });
  return fits;
}

}  // namespace osmlash
