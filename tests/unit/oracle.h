// A slow and plain judge of tables, which follows every packet on its own. It shares no code with
// the checker or the router.
#pragma once

#include <map>
#include <set>

#include "verify/checker.h"

namespace osmlash {

struct OracleVerdict {
  using Buffer = std::pair<LinkId, Vl>;
  using Wait = std::pair<Buffer, Buffer>;  // held, wanted
  using Cause = std::pair<Lid, Lid>;       // source and destination, or LID 0 and an MLID

  std::uint64_t lost_pairs = 0;
  std::set<PortRef> dropping_ports;
  std::uint16_t vls_used = 0;
  bool has_loop = false;
  std::map<Wait, std::vector<Cause>> waits;

  bool sound() const { return lost_pairs == 0 && dropping_ports.empty() && !has_loop; }
};

// They may travel only where there is no forwarding loop.
enum class LostPackets { LeftOut, Travel };

OracleVerdict brute_force_check(const Fabric& fabric, const SwitchGraph& graph,
                                const Tables& tables, const Traffic& traffic,
                                LostPackets lost = LostPackets::LeftOut);
bool has_cycle(const OracleVerdict& verdict);

enum class RouteEnd { Arrives, Returns, IsLost };

// Of a packet at switch `start`, by the forwarding tables alone.
RouteEnd end_of_route(const Fabric& fabric, const SwitchGraph& graph, const Tables& tables,
                      SwitchId start, const Endpoint& destination, Lid lid);

}  // namespace osmlash
