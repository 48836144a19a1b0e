// Does what the controller asks of the devices. For the sweeper thread, without the subnet's lock.
#pragma once

#include "controller/events.h"
#include "plugin/routing/smp_sender.h"

namespace osmlash {

Acknowledgement do_work(osm_opensm_t& osm, SmpSender& sender, const RoutedFabric& seen,
                        Actions actions);

// Asks the switch ports that OpenSM has cached as Armed: one that has turned Active by itself
// refuses to be set so, and OpenSM does not look again.
IsActive read_port_states(osm_opensm_t& osm, SmpSender& sender, const RoutedFabric& seen);

WallTime wall_time();

}  // namespace osmlash
