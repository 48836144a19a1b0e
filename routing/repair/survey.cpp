#include "routing/repair/survey.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include "base/parallel.h"
#include "fabric/dice.h"
#include "routing/model/tuning.h"

namespace osmlash {
namespace {

// Routes that meet go on together, hop by hop, so only the switches that they pass are read. On a
// tree those are the leaves and a few others.
class RouteCounter {
 public:
  RouteCounter(const Network& network, std::span<const Break> breaks, LoadCounts& counts)
      : graph_(network.graph),
        turns_(network.turns),
        counts_(counts),
        arriving_(graph_.switches.size()),
        reached_(graph_.switches.size() + 1) {
    for (const Switch& sw : graph_.switches) stride_ = std::max(stride_, sw.link_at.size() + 1);
    hops_.resize(graph_.switches.size() * stride_);
    for (const Link& link : graph_.links) {
      hops_[raw(link.from) * stride_ + raw(link.from_port)] = {link.reverse, link.to};
    }
    for (const Break& lost : breaks)
      hops_[raw(lost.at) * stride_ + raw(lost.port)].parent = lost.next;
    for (const SwitchId sw : graph_.switches.ids()) {
      const auto hosts = static_cast<std::int32_t>(graph_.switches[sw].host_count);
      if (hosts > 0) senders_.push_back({sw, hosts});
    }
  }

  std::size_t sender_count() const { return senders_.size(); }

  // Adds the routes that are whole, or takes off those of the orphans. Every so many senders from
  // `first` on stand for all.
  void count(std::span<const PortNumber> column, const Orphans& orphans, bool takes_off,
             std::size_t first, std::size_t every) {
    column_ = column;
    const std::int32_t weight = (takes_off ? -1 : 1) * static_cast<std::int32_t>(every);
    for (std::size_t i = first; i < senders_.size(); i += every) {
      const auto [sw, hosts] = senders_[i];
      const LinkId via =
          orphans.contains(sw) == takes_off ? forward({sw, hosts * weight}) : no_link;
      if (via != no_link) counts_.trees[via] += weight;
    }
    for (std::size_t hops = 1; reached_count_ > 0; ++hops) {
      if (hops > column.size()) throw std::runtime_error("the earlier routing had a circle");
      wave_.clear();
      for (const SwitchId sw : std::span(reached_).first(std::exchange(reached_count_, 0))) {
        wave_.push_back({sw, std::exchange(arriving_[sw], 0)});
      }
      for (const Routes& routes : wave_) forward(routes);
    }
  }

 private:
  struct Hop {
    LinkId via = no_link;  // also where the cable to the parent is gone
    SwitchId parent = no_switch;
  };
  struct Routes {
    SwitchId at;
    std::int32_t count;
  };

  Hop hop_from(SwitchId sw) const {
    return hops_[raw(sw) * stride_ + std::min<std::size_t>(raw(column_[raw(sw)]), stride_ - 1)];
  }
  LinkId forward(Routes routes) {
    const auto [via, parent] = hop_from(routes.at);
    if (parent == no_switch) return via;
    if (via != no_link) counts_.on_link[via] += routes.count;
    const Hop next = hop_from(parent);
    if (next.parent == no_switch) return via;
    if (via != no_link && next.via != no_link)
      counts_.on_turn[turns_.id(next.via, via)] += routes.count;
    reached_[reached_count_] = parent;
    reached_count_ += arriving_[parent] == 0 ? 1 : 0;
    arriving_[parent] += routes.count;
    return via;
  }

  const SwitchGraph& graph_;
  const Turns& turns_;
  LoadCounts& counts_;
  std::size_t stride_ = 1;  // one spare column stands for every port past the last
  std::vector<Hop> hops_;   // per switch and port
  std::vector<Routes> senders_;
  std::span<const PortNumber> column_;
  Senders arriving_;
  std::vector<SwitchId> reached_;
  std::size_t reached_count_ = 0;
  std::vector<Routes> wave_;
};

template <class Values, class Operation>
void merge(Values& into, const Values& from, Operation operation) {
  std::ranges::transform(into, from, into.begin(), operation);
}

// To the sum of what each thread has counted.
void set_loads(Paths& paths, std::vector<LoadCounts> counts) {
  for (const LoadCounts& more : std::span(counts).subspan(1)) {
    merge(counts[0].on_link, more.on_link, std::plus{});
    merge(counts[0].on_turn, more.on_turn, std::plus{});
    merge(counts[0].trees, more.trees, std::plus{});
  }
  paths.loads.count_with([&](LoadCounts& all) { all = std::move(counts[0]); });
}

}  // namespace

std::vector<Destination> all_destinations(const Paths& paths) {
  std::vector<Destination> all = paths.destinations;
  for (const Endpoint& endpoint : paths.network->graph.endpoints) {
    if (endpoint.is_host()) continue;
    for (const Lid lid : endpoint.lids()) all.push_back({endpoint.at, lid, 0});
  }
  return all;
}

Survey survey(Paths& paths, const Layering& layering, std::span<const Destination> destinations) {
  const Network& network = *paths.network;
  const SwitchGraph& graph = network.graph;
  IdVector<SwitchId, std::ptrdiff_t> out_of_reach;
  for (const SwitchId sw : graph.switches.ids()) {
    out_of_reach.push_back(std::ranges::count(network.distances.from(sw), unreachable));
  }
  const Senders senders = paths.loads.senders();
  const std::size_t threads = network.threads_for(destinations.size());
  std::vector<Survey> parts(threads);
  std::vector<LoadCounts> counts(threads);
  run_in_parallel(threads, [&](std::size_t thread) {
    Survey part{TurnLayers(network.turns.size()), IdVector<Lid, std::uint8_t>(graph.lid_limit)};
    LinkLoads loads(network, senders);
    TreeReader reader(graph);
    TreeDependencies dependencies;
    const std::size_t last = destinations.size() * (thread + 1) / threads;
    for (std::size_t i = destinations.size() * thread / threads; i < last; ++i) {
      const Destination& to = destinations[i];
      const SinkTree& tree = reader.read(paths.column(to), to.root);
      part.delivered += loads.add(tree, to.receivers);
      part.incomplete[to.lid] =
          std::ssize(tree.order) + out_of_reach[to.root] < std::ssize(senders);
      dependencies.for_each(tree, layering.pair_layers.with(to.root), layering.scheme,
                            [&](LinkId a, LinkId b, LayerSet set) {
                              part.dependencies[network.turns.id(a, b)] |= set;
                            });
    }
    parts[thread] = std::move(part);
    counts[thread] = std::move(loads).take_counts();
  });
  for (std::size_t i = 1; i < threads; ++i) {
    merge(parts[0].dependencies, parts[i].dependencies, std::bit_or<LayerSet>{});
    merge(parts[0].incomplete, parts[i].incomplete, std::bit_or<std::uint8_t>{});
    parts[0].delivered += parts[i].delivered;
  }
  set_loads(paths, std::move(counts));
  return std::move(parts[0]);
}

Survey survey_loads(Paths& paths, std::span<const Break> breaks, std::optional<LoadCounts> before) {
  const SwitchGraph& graph = paths.network->graph;
  const Paths& tables = paths;
  const std::size_t all = paths.destinations.size();
  const bool takes_off = before.has_value();
  const std::size_t threads = takes_off ? 1 : paths.network->threads_for(all);
  std::vector<LoadCounts> counts(threads);
  run_in_parallel(threads, [&](std::size_t thread) {
    counts[thread] = takes_off ? std::move(*before) : LoadCounts(tables.loads.counts());
    RouteCounter counter(*paths.network, breaks, counts[thread]);
    Orphans orphans(graph);
    const std::size_t every = std::min(tuning::max_sender_sampling,
                                       1 + counter.sender_count() * all / tuning::surveyed_routes);
    Dice dice(0);
    for (std::size_t i = 0; i < all * (thread + 1) / threads; ++i) {
      const std::size_t first_sender = dice.below(every);  // the same for any number of threads
      if (i < all * thread / threads) continue;
      const Destination& to = tables.destinations[i];
      orphans.find(tables.column(to), to.root, breaks);
      if (takes_off && orphans.all().empty()) continue;
      counter.count(tables.column(to), orphans, takes_off, first_sender, every);
    }
  });
  set_loads(paths, std::move(counts));
  return {{}, IdVector<Lid, std::uint8_t>(graph.lid_limit)};
}

std::vector<Break> add_dependencies(const Paths& paths, const TurnLayers& dependencies,
                                    ChannelDependencyGraph& cdg) {
  const Network& network = *paths.network;
  const auto& on_turn = paths.loads.counts().on_turn;
  std::vector<Break> refused;
  if (dependencies.empty()) return refused;
  for (const bool loaded : {true, false}) {
    // Those that need no search go first, and then the busiest.
    std::vector<std::tuple<std::int32_t, LinkId, LinkId>> searched;
    network.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
      if (dependencies[turn] == 0 || (on_turn[turn] > 0) != loaded) return;
      if (cdg.ascends(first, second, dependencies[turn])) {
        cdg.try_add(first, second, dependencies[turn]);
      } else {
        searched.emplace_back(-on_turn[turn], first, second);
      }
    });
    std::ranges::sort(searched);
    for (const auto& [minus_routes, first, second] : searched) {
      if (cdg.try_add(first, second, dependencies[network.turns.id(first, second)])) continue;
      refused.push_back(Break::of_turn(network.graph, first, second));
    }
  }
  return refused;
}

}  // namespace osmlash
