#include "fabric/cabling_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "fabric/cabling_words.h"
#include "fabric/host_order.h"
#include "fabric/majority.h"
#include "fabric/pods.h"

namespace osmlash {
namespace {

using FindingKind = CablingFinding::Kind;

// Of two middle ones, the greater.
template <class T>
T upper_median_of(std::vector<T> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::string first_few(const std::vector<std::string>& words) {
  constexpr std::size_t shown = 4;
  const auto some = std::span(words).first(std::min(shown, words.size()));
  return fmt::format("{}{}", fmt::join(some, ", "),
                     words.size() > shown ? fmt::format(" and {} more", words.size() - shown) : "");
}

struct CheckedFabric {
  const Fabric& fabric;
  const SwitchGraph& graph;
  CablingWords words{fabric};
  std::vector<CablingFinding> findings{};

  PortRef port_of(SwitchId sw, PortNumber port) const { return {graph.switches[sw].node, port}; }
  std::string name(SwitchId sw) const { return words(graph.switches[sw].node); }
};

// In a rail-optimised fabric, a leaf has the same adapter of each of its servers.
class RailCheck {
 public:
  explicit RailCheck(CheckedFabric& checked)
      : checked_(checked),
        servers_(named_servers(checked.fabric, checked.graph)),
        servers_on_(checked.graph.switches.size()) {
    std::erase_if(servers_, [](const Server& server) { return server.size() < 2; });
    IdVector<SwitchId, std::vector<Rail>> rails(servers_on_.size());
    for (const Server& server : servers_) {
      for (const Endpoint& host : server) {
        rails[host.at].push_back(rail_of(host));
        servers_on_[host.at].push_back(&server);
      }
    }
    for (std::vector<Rail>& on_leaf : rails) rail_at_.push_back(majority_of(std::move(on_leaf)));
  }

  void run() {
    for (const Server& server : servers_) {
      for (const Endpoint& host : server) {
        const auto usual = rail_at_[host.at];
        // A server of another make may call its adapters otherwise.
        if (!usual || *usual == rail_of(host) || adapter_on(server, *usual) == nullptr) continue;
        if (const auto home = home_of(server, rail_of(host))) report(host, *home);
      }
    }
  }

 private:
  using Server = std::vector<Endpoint>;
  using Rail = std::pair<std::string_view, PortNumber>;  // the device and its port

  Rail rail_of(const Endpoint& host) const {
    const Node& node = checked_.fabric.nodes[host.port.node];
    const std::string_view server = server_of(node);
    return {std::string_view(node.name).substr(node.name.find(server) + server.size()),
            host.port.port};
  }

  const Endpoint* adapter_on(const Server& server, Rail rail) const {
    const auto found =
        std::ranges::find(server, rail, [&](const Endpoint& host) { return rail_of(host); });
    return found == server.end() ? nullptr : &*found;
  }

  // Where the servers that share leaves with this one have their adapter of that rail.
  std::optional<SwitchId> home_of(const Server& server, Rail rail) const {
    std::vector<SwitchId> leaves;
    for (const Endpoint& host : server) {
      for (const Server* mate : servers_on_[host.at]) {
        const Endpoint* same = mate == &server ? nullptr : adapter_on(*mate, rail);
        if (same != nullptr) leaves.push_back(same->at);
      }
    }
    const auto home = majority_of(std::move(leaves));
    return home && rail_at_[*home] == rail ? home : std::nullopt;
  }

  void report(const Endpoint& host, SwitchId home) {
    const PortRef plugged = checked_.port_of(host.at, host.switch_port);
    checked_.findings.push_back(
        {FindingKind::WrongRail,
         {plugged, host.port},
         fmt::format("{} is on the wrong rail, at {}; it belongs on {}.", checked_.words(host.port),
                     checked_.words(plugged), checked_.name(home)),
         "Traffic to its neighbours on the rail takes uplinks, where it would stay in one leaf."});
  }

  CheckedFabric& checked_;
  std::vector<Server> servers_;
  IdVector<SwitchId, std::vector<const Server*>> servers_on_;
  IdVector<SwitchId, std::optional<Rail>> rail_at_;
};

// The peers of a leaf are the leaves of its pod that have hosts.
class UplinkCheck {
 public:
  UplinkCheck(CheckedFabric& checked, const Pod& pod) : checked_(checked), pod_(pod) {
    for (const SwitchId leaf : pod.leaves) {
      if (checked.graph.switches[leaf].host_count > 0) leaves_.push_back(uplinks_of(leaf));
    }
    usual_count_ = usual([](const Uplinks& leaf) { return leaf.count; });
    usual_mbps_ = usual([](const Uplinks& leaf) { return leaf.mbps; });
    for (std::size_t spine = 0; spine < pod.spines.size(); ++spine) {
      usual_to_.push_back(usual([&](const Uplinks& leaf) { return leaf.to[spine].size(); }));
    }
  }

  void run() {
    for (const Uplinks& leaf : leaves_) {
      // Fewer cables may be faster ones.
      if (leaf.count < usual_count_ && (leaf.mbps < usual_mbps_ || usual_mbps_ == 0)) {
        report_fewer(leaf);
      } else if (is_uneven(leaf)) {
        report_uneven(leaf);
      }
    }
  }

 private:
  struct Uplinks {
    SwitchId sw;
    std::vector<std::vector<PortNumber>> to;  // for each of the pod's spines
    std::size_t count = 0;
    std::size_t mbps = 0;
  };

  Uplinks uplinks_of(SwitchId leaf) const {
    Uplinks uplinks{leaf, std::vector<std::vector<PortNumber>>(pod_.spines.size())};
    for (const LinkId id : checked_.graph.links_from(leaf)) {
      const Link& link = checked_.graph.links[id];
      const auto spine = std::ranges::lower_bound(pod_.spines, link.to);
      if (spine == pod_.spines.end() || *spine != link.to) continue;
      uplinks.to[static_cast<std::size_t>(spine - pod_.spines.begin())].push_back(link.from_port);
      ++uplinks.count;
      uplinks.mbps += link.mbps;
    }
    return uplinks;
  }

  template <class Figure>
  std::size_t usual(Figure figure) const {
    std::vector<std::size_t> values(leaves_.size());
    std::ranges::transform(leaves_, values.begin(), figure);
    return upper_median_of(std::move(values));
  }

  // Uplinks that the spines do not divide differ by one, in any order.
  bool is_uneven(const Uplinks& leaf) const {
    std::size_t fewest_of_short = SIZE_MAX;
    std::size_t most_of_ample = 0;
    for (std::size_t spine = 0; spine < usual_to_.size(); ++spine) {
      const std::size_t count = leaf.to[spine].size();
      if (count < usual_to_[spine]) fewest_of_short = std::min(fewest_of_short, count);
      if (count > usual_to_[spine]) most_of_ample = std::max(most_of_ample, count);
    }
    return most_of_ample > fewest_of_short && most_of_ample - fewest_of_short > 1;
  }

  // The port is empty on this leaf, and leads to that spine on most of its peers.
  std::vector<PortNumber> empty_ports_for(const Uplinks& leaf, std::size_t spine) const {
    std::map<PortNumber, std::size_t> uses;
    for (const Uplinks& peer : leaves_) {
      for (const PortNumber port : peer.to[spine]) ++uses[port];
    }
    const auto& ports = checked_.fabric.nodes[checked_.graph.switches[leaf.sw].node].ports;
    std::vector<PortNumber> empty;
    for (const auto& [port, count] : uses) {
      if (2 * count >= leaves_.size() && raw(port) < ports.size() && !ports[port].peer) {
        empty.push_back(port);
      }
    }
    return empty;
  }

  // Returns their numbers, as in "ports 5, 6".
  std::string add_ports(const Uplinks& leaf, const std::vector<PortNumber>& ports,
                        CablingFinding& finding) const {
    std::vector<unsigned> numbers;
    for (const PortNumber port : ports) {
      numbers.push_back(raw(port));
      finding.ports.push_back(checked_.port_of(leaf.sw, port));
    }
    return fmt::format("port{} {}", ports.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
  }

  // Names the spines to which the leaf has too few cables, and adds the ports that they lack.
  std::string shortfall(const Uplinks& leaf, CablingFinding& finding) const {
    std::vector<std::string> spines;
    for (std::size_t spine = 0; spine < usual_to_.size(); ++spine) {
      if (leaf.to[spine].size() >= usual_to_[spine]) continue;
      std::string& text =
          spines.emplace_back(fmt::format("{} of {} to {}", leaf.to[spine].size(), usual_to_[spine],
                                          checked_.name(pod_.spines[spine])));
      const std::vector<PortNumber> empty = empty_ports_for(leaf, spine);
      if (!empty.empty()) text += fmt::format(" (nothing in {})", add_ports(leaf, empty, finding));
    }
    return first_few(spines);
  }

  // With `usable` uplinks in place of the usual number.
  void finish(const Uplinks& leaf, std::size_t usable, CablingFinding finding) {
    double demand = 0;  // of the hosts, in uplinks
    for (const Endpoint& end : checked_.graph.endpoints_at(leaf.sw)) {
      if (!end.is_host()) continue;
      const bool is_known = end.mbps > 0 && usual_mbps_ > 0;
      demand +=
          is_known ? static_cast<double>(end.mbps * usual_count_) / static_cast<double>(usual_mbps_)
                   : 1;
    }
    const double loss =
        1 - static_cast<double>(usable) / std::min(demand, static_cast<double>(usual_count_));
    const std::string hosts = count_of(checked_.graph.switches[leaf.sw].host_count, "host");
    finding.is_harmless = loss < 0.005;
    finding.cost = finding.is_harmless
                       ? fmt::format("The rest are enough for its {}.", hosts)
                       : fmt::format("Its {} can lose {:.0f}% of the bandwidth to other leaves.",
                                     hosts, 100 * loss);
    if (finding.ports.empty()) finding.ports.push_back(checked_.port_of(leaf.sw, PortNumber{0}));
    checked_.findings.push_back(std::move(finding));
  }

  void report_fewer(const Uplinks& leaf) {
    CablingFinding finding{FindingKind::FewerUplinks, {}, "", ""};
    const std::string spines = shortfall(leaf, finding);
    finding.what = fmt::format("{} has {} where its peers have {}{}{}.", checked_.name(leaf.sw),
                               count_of(leaf.count, "uplink"), usual_count_,
                               spines.empty() ? "" : ": ", spines);
    finish(leaf, leaf.count, std::move(finding));
  }

  // A spine passes on no more than the cables to the other leaves take.
  void report_uneven(const Uplinks& leaf) {
    CablingFinding finding{FindingKind::UnevenUplinks, {}, "", ""};
    std::vector<std::string> surplus;
    std::size_t usable = 0;
    for (std::size_t spine = 0; spine < usual_to_.size(); ++spine) {
      const std::vector<PortNumber>& ports = leaf.to[spine];
      usable += std::min(ports.size(), usual_to_[spine]);
      if (ports.size() <= usual_to_[spine]) continue;
      surplus.push_back(fmt::format("{} to {} ({})", ports.size(),
                                    checked_.name(pod_.spines[spine]),
                                    add_ports(leaf, ports, finding)));
    }
    const std::string spines = shortfall(leaf, finding);
    finding.what = fmt::format("{} has uneven uplinks: {}, but {}.", checked_.name(leaf.sw),
                               first_few(surplus), spines);
    finish(leaf, usable, std::move(finding));
  }

  CheckedFabric& checked_;
  const Pod& pod_;
  std::vector<Uplinks> leaves_;
  std::size_t usual_count_ = 0;
  std::size_t usual_mbps_ = 0;
  std::vector<std::size_t> usual_to_;
};

// Each cable of a tree joins a level to the next.
class LevelCheck {
 public:
  LevelCheck(CheckedFabric& checked, const Pods& pods) : checked_(checked), pods_(pods) {
    std::map<std::uint16_t, std::ptrdiff_t> lead;
    for (const SwitchId sw : checked.graph.switches.ids()) {
      bool sideways = false;
      for (const LinkId id : checked.graph.links_from(sw)) {
        sideways = sideways || pods.level(checked.graph.links[id].to) == pods.level(sw);
      }
      lead[pods.level(sw)] += sideways ? 1 : -1;
    }
    for (const auto& [level, count] : lead) is_meshed_[level] = count > 0;
  }

  void run() {
    for (const Link& link : checked_.graph.links) {
      const std::uint16_t low = pods_.level(link.from);
      const std::uint16_t high = pods_.level(link.to);
      if (high == unreachable || std::pair(low, link.from) > std::pair(high, link.to)) continue;
      if (high > low + 1) {
        report(
            link, FindingKind::SkippedLevel, "skips a level",
            "It takes the place of an uplink, and gives a few paths a shortcut that they crowd.");
      } else if (high == low && !is_meshed_[low] && !hangs_below(link)) {
        report(link, FindingKind::SameLevel, "joins two switches of one level",
               "It takes two ports, and adds nothing to the paths up and down the tree.");
      } else if (high != low && pods_.is_stray(link)) {
        report(link, FindingKind::OtherPod, "leads to a spine of another pod",
               "It takes the place of an uplink to the leaf's own pod.");
      }
    }
  }

 private:
  // A small switch for storage or management is often cabled to a leaf.
  bool hangs_below(const Link& link) const {
    return pods_.is_leaf(link.from) && !pods_.is_stray(link);
  }

  void report(const Link& link, FindingKind kind, std::string_view fault, std::string cost) {
    const PortRef from = checked_.port_of(link.from, link.from_port);
    const PortRef to = checked_.port_of(link.to, link.to_port);
    checked_.findings.push_back({kind,
                                 {from, to},
                                 fmt::format("The cable from {} to {} {}.", checked_.words(from),
                                             checked_.words(to), fault),
                                 std::move(cost)});
  }

  CheckedFabric& checked_;
  const Pods& pods_;
  std::map<std::uint16_t, bool> is_meshed_;  // by design, as the spines of a dragonfly+
};

}  // namespace

std::string_view name_of(CablingFinding::Kind kind) {
  constexpr std::array names{"wrong_rail", "fewer_uplinks", "uneven_uplinks", "skipped_level",
                             "same_level", "other_pod",     "missing",        "miswired",
                             "slower",     "unplanned"};
  return names.at(raw(kind));
}

std::vector<CablingFinding> check_cabling(const Fabric& fabric, const SwitchGraph& graph) {
  CheckedFabric checked{fabric, graph};
  RailCheck(checked).run();
  const Pods pods(graph);
  if (!pods.all().empty()) LevelCheck(checked, pods).run();
  for (const Pod& pod : pods.all()) UplinkCheck(checked, pod).run();
  std::ranges::stable_sort(checked.findings, {}, &CablingFinding::is_harmless);
  return std::move(checked.findings);
}

}  // namespace osmlash
