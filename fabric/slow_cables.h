// Cables that came up slower or narrower than their peers. The peers of a cable between switches
// are the other such cables at each of its ends, and those of a host's cable are the cables of the
// other hosts on its switch.
#pragma once

#include <string>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

struct SlowCable {
  PortRef from;  // on a switch
  PortRef to;
  PortRef usual;  // a port whose cable runs as the peers do
};

// Those whose rate is below the median at every end that has peers, so that an older leaf among
// newer ones is not named; a spine that is slower than most of its neighbours is no peer to itself.
// The slowest for its peers comes first. An unknown rate is not judged.
std::vector<SlowCable> find_slow_cables(const Fabric& fabric, const SwitchGraph& graph);

// Such as "4xEDR".
std::string rate_name_of(const Port& port);

}  // namespace osmlash
