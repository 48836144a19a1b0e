// What the operator's options ask of a plan.
#pragma once

#include <algorithm>
#include <optional>
#include <thread>

#include "base/options.h"
#include "fabric/job.h"
#include "sl2vl/qos_settings.h"

namespace osmlash {

// What the files that sites bring from ftree say, as GUIDs of ports or nodes. Each may be empty.
struct TreeHints {
  std::vector<Guid> order;
  std::vector<Guid> compute_nodes;
  std::vector<Guid> io_nodes;
  std::vector<Guid> roots;
};

struct PlanRequest {
  unsigned max_vls = limits::max_data_vls;
  std::optional<Clients> clients{};  // if chosen
  unsigned threads = 0;
  unsigned first_vl = 0;             // OpenSM's lash_start_vl
  std::optional<QosSettings> qos{};  // present with -Q

  std::vector<PortRef> avoided{};  // an end of each working cable that routes stay off
  std::vector<Job> jobs{};
  TreeHints tree{};
};

inline unsigned thread_count(const PlanRequest& request) {
  if (request.threads > 0) return request.threads;
  return std::clamp(std::thread::hardware_concurrency(), 1U, limits::default_max_threads);
}

// The VLs that routing may choose from. Links to hosts do not count: they are in no loop.
struct VlBudget {
  unsigned operated = limits::max_data_vls;
  unsigned first = 0;
  unsigned count = 1;

  VlBudget(const SwitchGraph& graph, const PlanRequest& request) {
    for (const Link& link : graph.links) operated = std::min<unsigned>(operated, link.data_vls);
    operated = std::max(operated, 1U);
    first = std::min(request.first_vl, operated - 1);
    count = std::clamp(request.max_vls, 1U, operated - first);
  }
};

}  // namespace osmlash
