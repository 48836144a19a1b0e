#include "fabric/slow_cables.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "fabric/link_rate.h"
#include "fabric/pods.h"

namespace osmlash {
namespace {

// Of two middle ones, the faster. None unless at least two have a known rate.
std::optional<PortRef> median_by_rate(const Fabric& fabric, std::vector<PortRef> ports) {
  const auto mbps = [&](PortRef at) { return comparable_mbps(fabric.port(at)); };
  std::erase_if(ports, [&](PortRef at) { return mbps(at) == 0; });
  if (ports.size() < 2) return std::nullopt;
  std::ranges::stable_sort(ports, {}, mbps);
  return ports[ports.size() / 2];
}

class SlowCableFinder {
 public:
  SlowCableFinder(const Fabric& fabric, const SwitchGraph& graph)
      : fabric_(fabric), graph_(graph) {}

  std::vector<SlowCable> find() && {
    judge_links();
    for (const SwitchId sw : graph_.switches.ids()) judge_hosts(sw);
    std::ranges::stable_sort(slow_, {}, [&](const SlowCable& cable) {
      return static_cast<double>(mbps(cable.from)) / mbps(cable.usual);
    });
    return std::move(slow_);
  }

 private:
  std::uint32_t mbps(PortRef at) const { return comparable_mbps(fabric_.port(at)); }
  PortRef port_of(SwitchId sw, PortNumber port) const { return {graph_.switches[sw].node, port}; }

  void judge(PortRef from, PortRef to, std::optional<PortRef> usual) {
    if (usual && mbps(from) > 0 && mbps(from) < mbps(*usual)) slow_.push_back({from, to, *usual});
  }

  using UsualPorts = IdVector<SwitchId, std::optional<PortRef>>;

  UsualPorts median_ports() const {
    UsualPorts medians;
    for (const SwitchId sw : graph_.switches.ids()) {
      std::vector<PortRef> ports;
      for (const LinkId id : graph_.links_from(sw)) {
        ports.push_back(port_of(sw, graph_.links[id].from_port));
      }
      medians.push_back(median_by_rate(fabric_, std::move(ports)));
    }
    return medians;
  }

  bool is_slower_than_most_neighbours(SwitchId sw, const UsualPorts& medians) const {
    std::size_t faster = 0;
    for (const LinkId id : graph_.links_from(sw)) {
      const auto near = medians[sw];
      const auto far = medians[graph_.links[id].to];
      if (near && far && mbps(*near) < mbps(*far)) ++faster;
    }
    return 2 * faster > graph_.switches[sw].link_count;
  }

  // A slow leaf is as its hosts need it, but a slow spine holds back the leaves below it.
  UsualPorts usual_ports() const {
    const UsualPorts medians = median_ports();
    UsualPorts usual = medians;
    std::optional<Pods> pods;
    for (const SwitchId sw : graph_.switches.ids()) {
      if (!is_slower_than_most_neighbours(sw, medians)) continue;
      if (!pods) pods.emplace(graph_);
      if (!pods->is_leaf(sw)) usual[sw].reset();
    }
    return usual;
  }

  void judge_links() {
    const UsualPorts usual = usual_ports();
    for (const Link& link : graph_.links) {
      if (link.to < link.from) continue;
      const auto near = usual[link.from];
      const auto far = usual[link.to];
      judge(port_of(link.from, link.from_port), port_of(link.to, link.to_port),
            !near || (far && mbps(*far) < mbps(*near)) ? far : near);
    }
  }

  void judge_hosts(SwitchId sw) {
    std::vector<PortRef> ports;
    for (const Endpoint& end : graph_.endpoints_at(sw)) {
      if (end.is_host()) ports.push_back(port_of(sw, end.switch_port));
    }
    const auto usual = median_by_rate(fabric_, std::move(ports));
    for (const Endpoint& end : graph_.endpoints_at(sw)) {
      if (end.is_host()) judge(port_of(sw, end.switch_port), end.port, usual);
    }
  }

  const Fabric& fabric_;
  const SwitchGraph& graph_;
  std::vector<SlowCable> slow_;
};

}  // namespace

std::vector<SlowCable> find_slow_cables(const Fabric& fabric, const SwitchGraph& graph) {
  return SlowCableFinder(fabric, graph).find();
}

std::string rate_name_of(const Port& port) {
  if (port.mbps == 0) return fmt::format("{}x, speed unknown", port.width);
  return fmt::format("{}x{}", port.width, speed_name_of(port));
}

}  // namespace osmlash
