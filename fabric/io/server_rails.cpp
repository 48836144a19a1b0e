#include "fabric/io/server_rails.h"

#include <algorithm>
#include <map>
#include <set>

namespace osmlash {
namespace {

// Real sites have a few models of server. The rarer ones are nobody's standard.
constexpr std::size_t most_server_models = 16;

using AdapterNames = std::vector<std::string>;

// The servers of one kind that have the same adapters.
struct ServerModel {
  AdapterNames adapters;
  std::vector<Server*> servers;
};

bool is_reduced_from(const AdapterNames& few, const AdapterNames& all) {
  if (few.size() >= all.size()) return false;
  if (few.size() + 1 < all.size() && 2 * few.size() <= all.size()) return false;
  auto next = all.begin();
  return std::ranges::all_of(few, [&](const std::string& name) {
    next = std::find(next, all.end(), name);
    return next != all.end() && (++next, true);
  });
}

// Where adapters have equal names, the leaves that a rail is cabled to tell them apart.
void spread_over_rails(Server& server, const AdapterNames& names,
                       const std::vector<std::set<SwitchId>>& leaves) {
  std::vector<Server::Adapter> rails;
  auto next = server.rails.begin();
  for (std::size_t rail = 0; rail < names.size(); ++rail) {
    const auto belongs_later = [&] {
      const auto spare = names.size() - rail - static_cast<std::size_t>(server.rails.end() - next);
      for (std::size_t later = rail + 1; later <= rail + spare; ++later) {
        if (names[later] != next->name) break;
        if (leaves[later].contains(next->leaf)) return !leaves[rail].contains(next->leaf);
      }
      return false;
    };
    if (next != server.rails.end() && next->name == names[rail] && !belongs_later()) {
      rails.push_back(*next++);
    } else {
      rails.push_back({no_adapter, names[rail], no_switch});
    }
  }
  if (next == server.rails.end()) server.rails = std::move(rails);
}

void mark_dead_among(std::vector<ServerModel> models) {
  std::ranges::stable_sort(models, std::greater{}, [](const ServerModel& model) {
    return std::pair(model.servers.size(), model.adapters.size());
  });
  for (std::size_t full = 0; full < std::min(models.size(), most_server_models); ++full) {
    const ServerModel& standard = models[full];
    if (standard.servers.empty()) continue;
    std::vector<std::set<SwitchId>> leaves(standard.adapters.size());
    for (const Server* peer : standard.servers) {
      for (std::size_t i = 0; i < leaves.size(); ++i) leaves[i].insert(peer->rails[i].leaf);
    }
    for (ServerModel& model : std::span(models).subspan(full + 1)) {
      if (!is_reduced_from(model.adapters, standard.adapters)) continue;
      for (Server* server : model.servers) spread_over_rails(*server, standard.adapters, leaves);
      model.servers.clear();
    }
  }
}

}  // namespace

void mark_dead_adapters(std::vector<Server>& servers) {
  std::map<std::string, std::map<AdapterNames, std::vector<Server*>>> kinds;
  for (Server& server : servers) {
    std::string kind = server.name;
    std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
    AdapterNames names;
    for (const Server::Adapter& adapter : server.rails) names.push_back(adapter.name);
    kinds[kind][names].push_back(&server);
  }
  for (const auto& [kind, by_adapters] : kinds) {
    std::vector<ServerModel> models;
    models.reserve(by_adapters.size());
    for (const auto& [names, alike] : by_adapters) models.push_back({names, alike});
    if (models.size() > 1) mark_dead_among(std::move(models));
  }
}

}  // namespace osmlash
