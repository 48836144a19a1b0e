#include "routing/jobs/keep.h"

#include <algorithm>
#include <utility>

#include "routing/jobs/column_fitter.h"

namespace osmlash {
namespace {

class RouteKeeper {
 public:
  RouteKeeper(const UsualRoutes& usual, const Demand& demand, const ForwardingTables& in_force)
      : usual_(usual),
        graph_(usual.graph),
        in_force_(in_force),
        gate_(usual, {}, usual.order),
        fitter_(usual, gate_),
        kept_{{usual.forwarding, {}},
              std::vector<std::uint8_t>(demand.job_count),
              std::vector<std::uint8_t>(demand.job_count)},
        roles_(graph_.endpoints.size()),
        visit_of_(graph_.switches.size()) {
    for (const RankGroup& group : demand.groups) {
      if (group.pattern == Collective::Flood) continue;  // the flows of its Pairwise twin
      for (std::uint32_t rank = 0; rank < group.size(); ++rank) {
        roles_[group.ranks[rank]].emplace_back(&group, rank);
      }
    }
  }

  // Whole columns come first, so that no mended one takes a turn that they need.
  KeptRoutes run() && {
    std::vector<EndpointIndex> damaged;
    for (EndpointIndex i = 0; i < roles_.size(); ++i) {
      if (!roles_[i].empty() && !try_keep(i)) damaged.push_back(i);
    }
    for (const EndpointIndex i : damaged) mend(i);
    for (EndpointIndex i = 0; i < roles_.size(); ++i) {
      if (roles_[i].empty() ||
          kept_.routes.forwarding.agrees_on(graph_.endpoints[i].base_lid, usual_.forwarding))
        continue;
      for (const auto& [group, rank] : roles_[i]) {
        if (group->pattern != Collective::Storage) kept_.unusual[group->job] = 1;
      }
    }
    kept_.routes.order = gate_.order();
    return std::move(kept_);
  }

 private:
  bool try_keep(EndpointIndex receiver) {
    const Endpoint& end = graph_.endpoints[receiver];
    if (raw(end.base_lid) >= in_force_.lid_limit()) return true;
    if (in_force_.agrees_on(end.base_lid, usual_.forwarding)) return true;
    const auto column = in_force_.toward(end.base_lid);
    if (!fitter_.try_take(end.at, end.base_lid, column)) return false;
    std::ranges::copy(column, kept_.routes.forwarding.toward(end.base_lid).begin());
    return true;
  }

  template <class Visit>
  void for_each_sender(EndpointIndex receiver, Visit visit) const {
    for (const auto& role : roles_[receiver]) {
      const RankGroup& group = *role.first;
      SwitchId last = no_switch;
      group.for_each_flow_to(role.second, [&](std::uint32_t sender, std::uint32_t) {
        const SwitchId from = graph_.endpoints[group.ranks[sender]].at;
        if (std::exchange(last, from) != from) visit(from, group.job);
      });
    }
  }

  // The paths that are whole stay. The other switches start from their usual entries.
  void mend(EndpointIndex receiver) {
    const Endpoint& end = graph_.endpoints[receiver];
    tree_.clear();
    visit_of_[end.at] = ++visit_;
    for_each_sender(receiver, [&](SwitchId from, std::uint32_t job) {
      if (!try_add_path(from, end.base_lid)) kept_.broken[job] = 1;
    });
    if (fitter_.try_fit(end.at, end.base_lid, tree_, kept_.routes.forwarding.toward(end.base_lid)))
      return;
    for (const auto& [group, rank] : roles_[receiver]) kept_.broken[group->job] = 1;
  }

  bool try_add_path(SwitchId from, Lid lid) {
    const std::size_t before = tree_.size();
    for (SwitchId sw = from; visit_of_[sw] != visit_; sw = graph_.links[tree_.back()].to) {
      const LinkId link = graph_.link_at(sw, in_force_.at(sw, lid));
      if (link == no_link || usual_.avoided[link] != 0 || tree_.size() == graph_.switches.size()) {
        tree_.resize(before);
        return false;
      }
      tree_.push_back(link);
    }
    for (const LinkId link : std::span(tree_).subspan(before)) {
      visit_of_[graph_.links[link].from] = visit_;
    }
    return true;
  }

  const UsualRoutes& usual_;
  const SwitchGraph& graph_;
  const ForwardingTables& in_force_;
  TurnGate gate_;
  ColumnFitter fitter_;
  KeptRoutes kept_;
  std::vector<std::vector<std::pair<const RankGroup*, std::uint32_t>>> roles_;  // by endpoint
  std::vector<LinkId> tree_;
  IdVector<SwitchId, std::uint32_t> visit_of_;
  std::uint32_t visit_ = 0;
};

}  // namespace

KeptRoutes keep_routes(const UsualRoutes& usual, const Demand& demand,
                       const ForwardingTables& in_force) {
  return RouteKeeper(usual, demand, in_force).run();
}

}  // namespace osmlash
