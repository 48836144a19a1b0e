#include "diagnosis/shortfalls.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "fabric/levels.h"
#include "fabric/slow_cables.h"

namespace osmlash::diagnosis {
namespace {

using Why = Observations::IdleCable::Why;

void set_cable_mbps(Fabric& fabric, PortRef end, std::uint32_t mbps) {
  fabric.port(end).mbps = mbps;
  fabric.port(fabric.port(end).peer.value_or(end)).mbps = mbps;
}

bool joins_switches(const Fabric& fabric, PortRef end) {
  const auto far = fabric.port(end).peer;
  return far && fabric.nodes[end.node].is_switch() && fabric.nodes[far->node].is_switch();
}

// A new port of the stand-in for an absent switch. Their GUIDs put them last in a graph.
std::optional<PortRef> stand_in_port(Fabric& intact, std::size_t real_nodes,
                                     const std::string& name) {
  const auto stand_ins = std::span(intact.nodes).subspan(real_nodes);
  const auto found = std::ranges::find(stand_ins, name, &Node::name);
  const NodeId node = found != stand_ins.end()
                          ? static_cast<NodeId>(&*found - intact.nodes.data())
                          : intact.add_node(NodeKind::Switch, Guid{UINT64_MAX}, name, 0);
  auto& ports = intact.nodes[node].ports;
  if (ports.size() == raw(no_port)) return std::nullopt;
  ports.emplace_back();
  return PortRef{node, static_cast<PortNumber>(ports.size() - 1)};
}

std::pair<std::string, const char*> words_for(const Scene& scene, const Shortfall& worst) {
  if (worst.was_found_idle) {
    return {"was left idle by an earlier master",
            "Unless it is being worked on, put it back with `osmlash release`."};
  }
  switch (worst.kind) {
    case CauseKind::SlowCable:
      return {"runs at only " + rate_name_of(scene.fabric.port(worst.end)),
              "Reseat or replace the cable."};
    case CauseKind::Drain:
      return {"is drained", "Undrain it as soon as the work on it is done."};
    case CauseKind::HeldCable:
      return {"is held out of use",
              "Reseat or replace the cable; `osmlash status` says why it is held."};
    default:
      return {"is down", "Reseat or replace the cable, or bring its switch back."};
  }
}

}  // namespace

Shortfalls::Shortfalls(const Scene& scene, const SwitchGraph& hosts_mended)
    : scene_(scene), usable_(hosts_mended), intact_(hosts_mended) {
  std::vector<SlowCable> slow = find_slow_cables(scene.fabric, scene.graph);
  std::erase_if(slow,
                [&](const SlowCable& one) { return !joins_switches(scene.fabric, one.from); });
  if (slow.empty() && scene.seen.idle.empty()) return;

  Fabric usable = scene.fabric;
  Fabric intact = scene.fabric;
  for (const Observations::IdleCable& cable : scene.seen.idle) {
    if (cable.why == Why::Down) {
      restore(intact, cable);
    } else if (joins_switches(usable, cable.end)) {
      usable.disconnect(cable.end);
      all_.push_back({cable.why == Why::Drained ? CauseKind::Drain : CauseKind::HeldCable,
                      cable.end,
                      cable.whole ? scene.labels.of(*cable.whole) : scene.cable_at(cable.end),
                      1.0 * intact.port(cable.end).mbps, cable.why == Why::FoundIdle});
    }
  }
  for (const SlowCable& cable : slow) {
    const std::uint32_t usual = scene.fabric.port(cable.usual).mbps;
    set_cable_mbps(intact, cable.from, usual);
    if (!usable.port(cable.from).peer) continue;
    all_.push_back({CauseKind::SlowCable, cable.from, scene.cable_at(cable.from),
                    1.0 * usual - usable.port(cable.from).mbps});
  }
  usable_ = SwitchGraph(usable);
  intact_ = SwitchGraph(intact);
  usable_.endpoints = intact_.endpoints = hosts_mended.endpoints;
  level_ = levels_above_hosts(intact_);
  for (Shortfall& one : all_) {
    one.near = intact_.switch_of[one.end.node];
    one.far = intact_.switch_of[intact.port(one.end).peer.value_or(one.end).node];
  }
}

void Shortfalls::restore(Fabric& intact, const Observations::IdleCable& cable) {
  const auto is_free = [&](PortRef at) {
    return intact.nodes[at.node].is_switch() && !intact.port(at).peer;
  };
  if (!is_free(cable.end) || (cable.far && !is_free(*cable.far))) return;
  const auto far =
      cable.far ? cable.far : stand_in_port(intact, scene_.fabric.nodes.size(), cable.far_name);
  if (!far) return;
  std::uint32_t mbps = 0;
  for (const LinkId id : scene_.graph.links_from(scene_.graph.switch_of[cable.end.node])) {
    mbps = std::max(mbps, scene_.graph.links[id].mbps);
  }
  intact.connect(cable.end, *far);
  set_cable_mbps(intact, cable.end, mbps);
  all_.push_back({CauseKind::DownCable, cable.end,
                  fmt::format("the cable from {} to {}", scene_.labels.of(cable.end),
                              cable.far ? scene_.labels.of(*cable.far) : cable.far_name),
                  1.0 * mbps});
}

template <class Test>
std::vector<const Shortfall*> Shortfalls::those(Test test) const {
  std::vector<const Shortfall*> found;
  for (const Shortfall& one : all_) {
    if (test(one)) found.push_back(&one);
  }
  return found;
}

std::vector<const Shortfall*> Shortfalls::among(std::span<const Wire> wires) const {
  const SwitchGraph& graph = scene_.graph;
  return those([&](const Shortfall& one) {
    if (one.kind != CauseKind::SlowCable) return false;
    const LinkId link = graph.link_at(one.near, one.end.port);
    return link != no_link && std::ranges::any_of(wires, [&](Wire wire) {
             const LinkId taken = graph.link_at(wire.at, wire.port);
             return taken == link || taken == graph.links[link].reverse;
           });
  });
}

std::vector<const Shortfall*> Shortfalls::beside(std::span<const Wire> wires) const {
  if (all_.empty()) return {};
  std::set<SwitchId> lower_ends;
  for (const Wire wire : wires) {
    const LinkId id = scene_.graph.link_at(wire.at, wire.port);
    if (id == no_link) continue;
    const Link& link = scene_.graph.links[id];
    if (level_[link.from] <= level_[link.to]) lower_ends.insert(link.from);
    if (level_[link.to] <= level_[link.from]) lower_ends.insert(link.to);
  }
  return those([&](const Shortfall& one) {
    return (level_[one.near] <= level_[one.far] && lower_ends.contains(one.near)) ||
           (level_[one.far] <= level_[one.near] && lower_ends.contains(one.far));
  });
}

std::vector<const Shortfall*> Shortfalls::at_switches_of(std::size_t job) const {
  return those([&](const Shortfall& one) {
    return scene_.crossings.passes(job, one.near) || scene_.crossings.passes(job, one.far);
  });
}

std::vector<Cause> blame(const Scene& scene, std::span<const Shortfall* const> found, double cost) {
  // Cables of unknown speed count alike.
  const auto weight_of = [](const Shortfall* one) { return std::max(one->lost_mbps, 1.0); };
  std::map<CauseKind, std::vector<const Shortfall*>> by_kind;
  double all_lost = 0;
  for (const Shortfall* one : found) {
    by_kind[one->kind].push_back(one);
    all_lost += weight_of(one);
  }
  std::vector<Cause> causes;
  for (const auto& [kind, alike] : by_kind) {
    const Shortfall& worst = *std::ranges::max(alike, {}, weight_of);
    const auto [state, remedy] = words_for(scene, worst);
    std::set<std::string_view> parts;  // a switch's cables go by its name
    for (const Shortfall* one : alike) parts.insert(one->name);
    Cause& cause = causes.emplace_back(
        Cause{kind, 0, fmt::format("{} {}{}", worst.name, state, and_more(parts.size())), remedy});
    for (const Shortfall* one : alike) {
      cause.cost += cost * weight_of(one) / all_lost;
      cause.cables.push_back(one->end);
    }
  }
  return causes;
}

}  // namespace osmlash::diagnosis
