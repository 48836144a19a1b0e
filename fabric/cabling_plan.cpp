// The part of the cabling check that compares a fabric with its plan.
#include <algorithm>
#include <optional>

#include "fabric/cabling_check.h"
#include "fabric/cabling_words.h"
#include "fabric/host_order.h"
#include "fabric/slow_cables.h"

namespace osmlash {
namespace {

bool is_compared(const Node& node) { return node.is_switch() || node.is_host(); }

// Which node of the fabric stands for which of the plan.
class PlanMatch {
 public:
  PlanMatch(const Fabric& fabric, const Fabric& plan)
      : fabric_(fabric), plan_(plan), built_(plan.nodes.size()), planned_(fabric.nodes.size()) {
    match_by([](const Node& node) { return std::string_view(node.name); });
    match_by([](const Node& node) { return node.guid; });
    // Some formats know an adapter only by its port, and a plan may name only its server.
    match_by([](const Node& node) {
      const auto cabled =
          std::ranges::find_if(node.ports, [](const Port& port) { return port.peer.has_value(); });
      return node.is_switch() || cabled == node.ports.end() ? node.guid : cabled->guid;
    });
    match_by([](const Node& node) { return node.is_switch() ? "" : server_of(node); });
    match_by_place();
  }

  std::optional<NodeId> built(NodeId planned) const { return built_[planned]; }
  std::optional<NodeId> planned(NodeId built) const { return planned_[built]; }
  // None if the other side lacks the node or the port.
  std::optional<PortRef> built(PortRef at) const { return port_in(fabric_, built_[at.node], at); }
  std::optional<PortRef> planned(PortRef at) const { return port_in(plan_, planned_[at.node], at); }

 private:
  using Partners = IdVector<NodeId, std::optional<NodeId>>;

  static std::optional<PortRef> port_in(const Fabric& in, std::optional<NodeId> node, PortRef at) {
    if (!node || raw(at.port) >= in.nodes[*node].ports.size()) return std::nullopt;
    return PortRef{*node, at.port};
  }

  bool pair(NodeId planned, NodeId built) {
    if (built_[planned] || planned_[built] || !is_compared(fabric_.nodes[built]) ||
        plan_.nodes[planned].is_switch() != fabric_.nodes[built].is_switch()) {
      return false;
    }
    built_[planned] = built;
    planned_[built] = planned;
    return true;
  }

  // Only a key that one node has on each side.
  template <class Key>
  void match_by(Key key) {
    using Value = std::invoke_result_t<Key, const Node&>;
    const auto index = [&](const Fabric& side) {
      std::unordered_map<Value, std::optional<NodeId>> nodes;
      for (const NodeId id : side.nodes.ids()) {
        const Value value = key(side.nodes[id]);
        if (value == Value{} || !is_compared(side.nodes[id])) continue;
        if (const auto [entry, added] = nodes.emplace(value, id); !added) entry->second.reset();
      }
      return nodes;
    };
    const auto in_fabric = index(fabric_);
    for (const auto& [value, planned] : index(plan_)) {
      const auto found = in_fabric.find(value);
      const auto built = found == in_fabric.end() ? std::nullopt : found->second;
      if (planned && built) pair(*planned, *built);
    }
  }

  // A spare part has another GUID and the factory's name. Two hosts with names of their own differ.
  void match_by_place() {
    const OwnNames in_plan(plan_);
    const OwnNames in_fabric(fabric_);
    std::vector<NodeId> queue;
    for (const NodeId id : plan_.nodes.ids()) {
      if (built_[id]) queue.push_back(id);
    }
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const NodeId node = queue[next];
      for (const PortNumber number : plan_.nodes[node].ports.ids()) {
        const auto wanted = plan_.port({node, number}).peer;
        const auto here = built({node, number});
        const auto found = here ? fabric_.port(*here).peer : std::nullopt;
        if (!wanted || !found || wanted->port != found->port) continue;
        if (in_plan.has(wanted->node) && in_fabric.has(found->node)) continue;
        if (pair(wanted->node, found->node)) queue.push_back(wanted->node);
      }
    }
  }

  const Fabric& fabric_;
  const Fabric& plan_;
  Partners built_;
  Partners planned_;
};

// Calls visit(end, other end) once for each cable between switches and hosts, a switch's end first.
template <class Visit>
void for_each_compared_cable(const Fabric& fabric, Visit visit) {
  const auto order = [&](PortRef at) { return std::pair(!fabric.nodes[at.node].is_switch(), at); };
  for (const NodeId id : fabric.nodes.ids()) {
    if (!is_compared(fabric.nodes[id])) continue;
    for (const PortNumber number : fabric.nodes[id].ports.ids()) {
      const PortRef near{id, number};
      const auto far = fabric.port(near).peer;
      if (far && order(near) < order(*far) && is_compared(fabric.nodes[far->node])) {
        visit(near, *far);
      }
    }
  }
}

class PlanComparison {
 public:
  PlanComparison(const Fabric& fabric, const Fabric& plan) : fabric_(fabric), plan_(plan) {}

  std::vector<CablingFinding> run() && {
    for (const NodeId id : plan_.nodes.ids()) {
      if (plan_.nodes[id].is_switch() && !match_.built(id)) report_missing_switch(id);
    }
    for_each_compared_cable(plan_, [&](PortRef a, PortRef b) { judge_planned(a, b); });
    for_each_compared_cable(fabric_, [&](PortRef a, PortRef b) { judge_built(a, b); });
    for (const NodeId id : fabric_.nodes.ids()) {
      if (!fabric_.nodes[id].is_switch() || match_.planned(id)) continue;
      findings_.push_back({Kind::Unplanned,
                           {{id, PortNumber{0}}},
                           fmt::format("The switch {} is not in the plan.", built_words_(id)),
                           "It costs nothing.",
                           true});
    }
    std::ranges::stable_sort(findings_, {}, &CablingFinding::is_harmless);
    return std::move(findings_);
  }

 private:
  using Kind = CablingFinding::Kind;

  static std::size_t cables_to(const Fabric& in, NodeId node, auto is_wanted) {
    return static_cast<std::size_t>(std::ranges::count_if(
        in.nodes[node].ports,
        [&](const Port& port) { return port.peer && is_wanted(port.peer->node); }));
  }

  void report_missing_switch(NodeId id) {
    CablingFinding finding{
        Kind::Missing, {}, fmt::format("The switch {} is missing.", plan_words_(id)), ""};
    for (const Port& port : plan_.nodes[id].ports) {
      const auto end = port.peer ? match_.built(*port.peer) : std::nullopt;
      if (end) finding.ports.push_back(*end);
    }
    const auto hosts = cables_to(plan_, id, [&](NodeId far) { return plan_.nodes[far].is_host(); });
    const auto links =
        cables_to(plan_, id, [&](NodeId far) { return plan_.nodes[far].is_switch(); });
    finding.cost =
        fmt::format("The fabric lacks its {}{} to switches.",
                    hosts == 0 ? "" : count_of(hosts, "host") + " and ", count_of(links, "cable"));
    findings_.push_back(std::move(finding));
  }

  // Of the plan's cables between these two nodes, how many the fabric has, on whatever ports.
  std::pair<std::size_t, std::size_t> built_and_planned(NodeId a, NodeId b) const {
    const auto near = match_.built(a);
    const auto to_b = [&](NodeId far) { return far == match_.built(b); };
    return {near ? cables_to(fabric_, *near, to_b) : 0,
            cables_to(plan_, a, [&](NodeId far) { return far == b; })};
  }

  // For want of the planned cable from `a` to `b`.
  void state_cost(PortRef a, PortRef b, CablingFinding& finding) const {
    const auto [built, planned] = built_and_planned(a.node, b.node);
    finding.is_harmless = built >= planned;
    if (!plan_.nodes[a.node].is_switch()) std::swap(a, b);
    if (finding.is_harmless) {
      finding.cost = "It costs nothing: the two are joined on other ports.";
    } else if (plan_.nodes[b.node].is_switch()) {
      finding.cost = fmt::format("{} and {} are joined by {} of {}.", plan_words_(a.node),
                                 plan_words_(b.node), built, count_of(planned, "planned cable"));
    } else if (const auto host = match_.built(b); host && fabric_.port(*host).peer) {
      finding.cost =
          fmt::format("{} needs uplinks to reach its planned neighbours.", plan_words_(b.node));
    } else {
      finding.cost = fmt::format("{} is out of reach.", plan_words_(b));
    }
  }

  // A cable that leads elsewhere is named as it is built, and a missing switch as a whole.
  void judge_planned(PortRef a, PortRef b) {
    CablingFinding finding{Kind::Missing, {}, "", ""};
    for (const PortRef end : {a, b}) {
      if (plan_.nodes[end.node].is_switch() && !match_.built(end.node)) return;
      const auto built = match_.built(end);
      if (built && fabric_.port(*built).peer) return;
      if (built) finding.ports.push_back(*built);
    }
    finding.what =
        fmt::format("The cable from {} to {} is missing.", plan_words_(a), plan_words_(b));
    state_cost(a, b, finding);
    findings_.push_back(std::move(finding));
  }

  void judge_built(PortRef a, PortRef b) {
    for (const auto& [near, far] : {std::pair(a, b), std::pair(b, a)}) {
      const auto end = match_.planned(near);
      const auto wanted = end ? plan_.port(*end).peer : std::nullopt;
      if (!end || !wanted) continue;
      if (wanted == match_.planned(far)) return judge_rate(near, far, plan_.port(*end));
      CablingFinding finding{Kind::Miswired,
                             {near, far},
                             fmt::format("{} leads to {}; the plan has {}.", built_words_(near),
                                         built_words_(far), plan_words_(*wanted)),
                             ""};
      state_cost(*end, *wanted, finding);
      return findings_.push_back(std::move(finding));
    }
    const auto is_new_switch = [&](NodeId id) {
      return fabric_.nodes[id].is_switch() && !match_.planned(id);
    };
    if (is_new_switch(a.node) || is_new_switch(b.node)) return;
    findings_.push_back({Kind::Unplanned,
                         {a, b},
                         fmt::format("The cable from {} to {} is not in the plan.", built_words_(a),
                                     built_words_(b)),
                         "It costs nothing.",
                         true});
  }

  void judge_rate(PortRef a, PortRef b, const Port& planned) {
    const Port& port = fabric_.port(a);
    if (port.mbps == 0 || port.mbps >= planned.mbps) return;
    findings_.push_back(
        {Kind::Slower,
         {a, b},
         fmt::format("The cable from {} to {} runs at {}; the plan has {}.", built_words_(a),
                     built_words_(b), rate_name_of(port), rate_name_of(planned)),
         fmt::format("It carries {:.0f}% less.", 100 - 100.0 * port.mbps / planned.mbps)});
  }

  const Fabric& fabric_;
  const Fabric& plan_;
  const PlanMatch match_{fabric_, plan_};
  const CablingWords built_words_{fabric_};
  const CablingWords plan_words_{plan_};
  std::vector<CablingFinding> findings_;
};

}  // namespace

std::vector<CablingFinding> compare_with_plan(const Fabric& fabric, const Fabric& plan) {
  return PlanComparison(fabric, plan).run();
}

}  // namespace osmlash
