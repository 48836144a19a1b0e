// Answers the osmlash command on a socket, found by the cache folder. Questions and answers are
// JSON objects. An answer with "error" means that the question could not be taken up at all.
//
// Nothing here waits for a sweep: the command gets a ticket, and asks for the outcome until it is
// served. The command also writes the drain file, which a confined opensm may not be allowed to.
#pragma once

#include <memory>

#include "base/local_socket.h"
#include "plugin/maintenance/maintenance.h"

namespace osmlash {

// Null, with a line in the log, if the socket cannot be made.
std::unique_ptr<SocketServer> make_control(const Daemon& daemon, Maintenance& maintenance);

}  // namespace osmlash
