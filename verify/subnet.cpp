#include "verify/subnet.h"

#include <tuple>

#include "base/limits.h"
#include "verify/route_tree.h"

namespace osmlash::verify {
namespace {

const Tables& of_matching_shape(const SwitchGraph& graph, const Tables& tables) {
  require_matching_shape(graph, tables);
  return tables;
}

auto conduct(const Sender& sender) {
  return std::tuple(sender.at, sender.row, sender.kind, sender.gate.passes,
                    sender.gate.faults != 0 ? sender.end : nullptr);
}

}  // namespace

Subnet::Subnet(const Fabric& fabric, const SwitchGraph& switch_graph, const Tables& tables,
               const Traffic& traffic)
    : graph(switch_graph), lanes(fabric, graph, of_matching_shape(graph, tables), traffic) {
  for (const Endpoint& end : graph.endpoints) {
    if (!lanes.takes_part(end)) continue;
    for (const Lid lid : end.lids()) {
      const unsigned row = lanes.row(end.at, end.switch_port);
      const Sender sender{&end, lid, end.at, row, lanes.kind(end, lid), lanes.gate(end)};
      if (senders.empty() || conduct(senders.back()) != conduct(sender)) senders.push_back(sender);
    }
  }
  for (const bool adapters : {true, false}) {
    for (const SwitchId sw : order.switches()) {
      for (const Endpoint& end : graph.endpoints_at(sw)) {
        if (end.is_adapter() != adapters || !lanes.takes_part(end)) continue;
        for (const Lid lid : end.lids()) destinations.push_back({&end, lid});
      }
    }
  }
}

std::size_t Subnet::workers_for(std::size_t lids, unsigned threads) const {
  const auto classes = static_cast<std::size_t>(std::popcount(lanes.classes()));
  const std::size_t sets = graph.links.size() + graph.switches.size() * lanes.row_count() * classes;
  const std::size_t worthwhile =
      std::min({std::size_t{threads}, (lids + block_size - 1) / block_size,
                graph.switches.size() * lids / limits::min_entries_per_check_thread,
                limits::max_check_scratch_bytes / (sets * sizeof(LidSet) + 1)});
  return std::max<std::size_t>(1, worthwhile);
}

}  // namespace osmlash::verify
