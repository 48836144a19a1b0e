// Routes for the whole demand of jobs: all-to-alls, rings, trees, pipelines and storage at once.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "fabric/demand.h"
#include "routing/jobs/approaches.h"

namespace osmlash {

// Whole tables. Both they and the usual ones ascend in the order.
struct LaidRoutes {
  ForwardingTables forwarding;
  ChannelOrder order;
};

// Why the movable jobs are searched. Routes that are in use move only for a clear gain.
enum class Occasion : std::uint8_t {
  Start,    // they are on their usual routes
  Damage,   // the fabric has changed under their routes, which may need to be laid anew
  Vacancy,  // a neighbour has ended, and single moves may take its room
};

// What new routes do to the running jobs.
struct Harm {
  std::vector<float> by_job;    // how much more than is allowed they slow it
  std::vector<LinkId> links{};  // where the slowed jobs wait, if that is known
};

struct SearchTask {
  const Demand& demand;
  std::vector<std::uint8_t> movable;  // by job. The others keep their paths, and their pace
  Occasion occasion = Occasion::Start;
  // They ascend in the order of the start, and will in the result's, so there is a direct way.
  const ForwardingTables& in_force;
  std::stop_token stop{};
  // Without it a forecast decides.
  std::function<Harm(const ForwardingTables&)> harm{};
  std::uint64_t work_of_harm = 0;  // of one call, in links priced
};

// Changes only entries toward base LIDs that the movable jobs send to, and depends on nothing but
// its arguments. Empty if it finds nothing better than `start`, or is stopped.
std::optional<LaidRoutes> search_routes(const UsualRoutes& usual, const LaidRoutes& start,
                                        const SearchTask& task);

}  // namespace osmlash
