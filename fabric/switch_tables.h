// Forwarding tables as switches and OpenSM hold them: switch by switch, with a byte for each LID.
#pragma once

#include "fabric/tables.h"

namespace osmlash {

// There is one table for each switch of the graph. LIDs past its end have no port.
ForwardingTables from_switch_tables(const SwitchGraph& graph,
                                    std::span<const std::span<const std::uint8_t>> tables,
                                    unsigned threads = 1);

// Writes the LIDs that both have.
void to_switch_tables(const ForwardingTables& forwarding,
                      std::span<const std::span<std::uint8_t>> tables, unsigned threads = 1);

}  // namespace osmlash
