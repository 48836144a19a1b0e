// Single tables that stand for every mix of old and new ones: any cycle of dependencies in a mix is
// one in these too.
#pragma once

#include <optional>

#include "fabric/tables.h"

namespace osmlash::verify {

// The worst that a switch can do is to put all packets for a link on one VL.
void assume_worst_sl2vl(const SwitchGraph& graph, SwitchId sw, Sl2VlTables& tables);

// On each link, two VLs become one if some packet may be given either. Empty if that joins no VLs
// that were apart before and lets no more packets on, so that no mix is worse than `before`.
std::optional<Sl2VlTables> mix_sl2vl(const Fabric& fabric, const SwitchGraph& graph,
                                     const Sl2VlTables& before, const Sl2VlTables& after,
                                     std::span<const LinkId> inactive);

// A group may be on the cables of its old tree and of its new one at once.
std::vector<MulticastTree> mix_multicast(const SwitchGraph& graph,
                                         std::span<const MulticastTree> before,
                                         std::span<const MulticastTree> after);

}  // namespace osmlash::verify
