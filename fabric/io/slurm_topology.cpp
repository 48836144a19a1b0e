#include "fabric/io/slurm_topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "fabric/host_order.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/servers.h"
#include "fabric/switch_groups.h"

namespace osmlash {
namespace {

bool is_slurm_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' ||
         c == '_' || c == '.';
}

bool is_slurm_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_slurm_character);
}

// A managed switch describes itself as "MF0;leaf1:MQM8700/U1".
std::string slurm_name_of_switch(std::string_view description) {
  if (description.starts_with("MF0;"))
    description = description.substr(4, description.find(':') - 4);
  std::string name(description);
  std::ranges::replace_if(name, std::not_fn(is_slurm_character), '_');
  return name;
}

class SlurmTopologyWriter {
 public:
  SlurmTopologyWriter(const Fabric& fabric, const SwitchGraph& graph)
      : fabric_(fabric), graph_(graph), servers_(named_servers(fabric, graph)) {}

  SlurmTopology write(const std::optional<std::vector<std::string>>& slurm_nodes) && {
    result_.text =
        "# topology.conf from osmlash. It needs TopologyPlugin=topology/tree in slurm.conf.\n";
    warn_of_nameless_hosts();
    std::vector<Group> groups =
        write_leaves(slurm_nodes ? names_among(*slurm_nodes) : short_names());
    if (groups.empty()) {
      throw std::runtime_error(result_.warnings.empty() ? "the fabric has no server"
                                                        : result_.warnings.back());
    }
    for (const auto& level : switch_groups(graph_)) groups = write_level(groups, level);
    if (groups.size() > 1) {
      result_.warnings.push_back(fmt::format(
          "The fabric is in {} parts, and Slurm will place no job across them.", groups.size()));
    }
    return std::move(result_);
  }

 private:
  struct Group {
    std::string name;
    SwitchId member;
  };
  using Names = std::vector<std::string>;  // for each server; empty for one that is left out

  std::string_view name_of(const std::vector<Endpoint>& server) const {
    return server_of(fabric_.nodes[server.front().port.node]);
  }

  void warn(std::string_view what, const std::vector<std::string>& names) {
    if (names.empty()) return;
    result_.warnings.push_back(printable(
        fmt::format("Left out, since {}: \"{}\"{}.", what, names.front(),
                    names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "")));
  }

  void warn_of_nameless_hosts() {
    const OwnNames own(fabric_);
    std::vector<std::string> nameless;
    for (const Endpoint& end : graph_.endpoints) {
      if (end.is_host() && !own.has(end.port.node))
        nameless.push_back(fabric_.nodes[end.port.node].name);
    }
    warn("the description names no server (run rdma-ndd there, or give --node-name-map)", nameless);
  }

  // A domain stays where it alone tells two servers apart.
  Names short_names() const {
    const auto without_domain = [](std::string_view name) {
      return name.substr(0, name.find('.'));
    };
    std::unordered_map<std::string_view, std::size_t> uses;
    for (const auto& server : servers_) ++uses[without_domain(name_of(server))];
    Names names;
    for (const auto& server : servers_) {
      const std::string_view name = name_of(server);
      names.emplace_back(uses[without_domain(name)] == 1 ? without_domain(name) : name);
    }
    return names;
  }

  Names names_among(const std::vector<std::string>& slurm_nodes) {
    const Servers spellings(fabric_, graph_);
    std::unordered_map<std::string_view, std::size_t> index_of;
    for (std::size_t i = 0; i < servers_.size(); ++i) index_of[name_of(servers_[i])] = i;
    Names names(servers_.size());
    std::vector<std::string> absent;
    std::vector<std::string> ambiguous;
    for (const std::string& node : slurm_nodes) {
      const std::vector<const Server*> matches = spellings.find(node);
      const auto found = matches.empty() ? index_of.end() : index_of.find(matches[0]->name);
      if (matches.size() > 1) {
        ambiguous.push_back(node);
      } else if (found == index_of.end()) {
        absent.push_back(node);
      } else if (names[found->second].empty() || node == found->first) {
        names[found->second] = node;
      }
    }
    warn("the fabric has no such server", absent);
    warn("the name fits several servers", ambiguous);
    return names;
  }

  // By its description, or by its GUID if that is no name of its own.
  std::string leaf_name(SwitchId sw, const std::map<std::string, std::size_t>& uses) const {
    const Node& node = fabric_.nodes[graph_.switches[sw].node];
    const std::string name = slurm_name_of_switch(node.name);
    const bool is_own =
        !name.empty() && uses.at(name) == 1 && name.find("Mellanox") == std::string::npos;
    return is_own ? name : fmt::format("sw-{:016x}-leaf", raw(node.guid));
  }

  std::string unused(std::string name) {
    while (!taken_.insert(name).second) name += '_';
    return name;
  }

  // In the order of their first servers, which Slurm can take for the order of ranks.
  std::vector<Group> write_leaves(const Names& names) {
    const std::vector<SwitchId> homes = home_leaves(graph_, servers_);
    IdVector<SwitchId, std::vector<std::string>> nodes(graph_.switches.size());
    std::vector<SwitchId> leaves;
    std::vector<std::string> unfit;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!is_slurm_name(names[i])) {
        if (!names[i].empty()) unfit.push_back(names[i]);
        continue;
      }
      if (nodes[homes[i]].empty()) leaves.push_back(homes[i]);
      nodes[homes[i]].push_back(names[i]);
    }
    warn("Slurm cannot have a node of that name", unfit);

    std::map<std::string, std::size_t> uses;
    for (const Switch& sw : graph_.switches)
      ++uses[slurm_name_of_switch(fabric_.nodes[sw.node].name)];
    std::vector<Group> groups;
    for (const SwitchId leaf : leaves) {
      groups.push_back({unused(leaf_name(leaf, uses)), leaf});
      result_.text += fmt::format("SwitchName={} Nodes={}\n", groups.back().name,
                                  compress_hostlist(nodes[leaf]));
    }
    return groups;
  }

  // One line stands for all the switches that join the same groups.
  std::vector<Group> write_level(const std::vector<Group>& below,
                                 const IdVector<SwitchId, SwitchId>& group_of) {
    IdVector<SwitchId, std::vector<std::string>> children(graph_.switches.size());
    std::vector<Group> groups;
    for (const Group& child : below) {
      std::vector<std::string>& siblings = children[group_of[child.member]];
      if (siblings.empty()) groups.push_back(child);
      siblings.push_back(child.name);
    }
    if (groups.size() == below.size()) return groups;
    ++height_;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      groups[i].name = unused(fmt::format("level{}-{}", height_, i + 1));
      result_.text += fmt::format("SwitchName={} Switches={}\n", groups[i].name,
                                  compress_hostlist(children[group_of[groups[i].member]]));
    }
    return groups;
  }

  const Fabric& fabric_;
  const SwitchGraph& graph_;
  const std::vector<std::vector<Endpoint>> servers_;
  std::set<std::string> taken_;
  unsigned height_ = 0;
  SlurmTopology result_;
};

}  // namespace

SlurmTopology slurm_topology(const Fabric& fabric, const SwitchGraph& graph,
                             const std::optional<std::vector<std::string>>& slurm_nodes) {
  return SlurmTopologyWriter(fabric, graph).write(slurm_nodes);
}

}  // namespace osmlash
