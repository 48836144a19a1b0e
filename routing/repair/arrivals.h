// Endpoints that came after the full routing. They count as no senders and are served last, in
// their order of arrival, so one that comes or goes changes no decision about another.
#pragma once

#include "routing/repair/inheritance.h"
#include "routing/repair/reroute.h"

namespace osmlash {

class Arrivals {
 public:
  Arrivals(const SwitchGraph& graph, const Inheritance& old);

  const std::vector<std::uint32_t>& added_endpoints() const { return added_endpoints_; }
  // The graph in which they are no hosts.
  SwitchGraph without_added_endpoints() const;
  // The LIDs of all other endpoints.
  std::vector<Destination> settled(const Paths& paths) const;
  // Returns the stretch of the others' routes.
  double serve(Paths& paths, Layers& layers, Rerouter& rerouter) const;

 private:
  const SwitchGraph& graph_;
  std::vector<std::uint32_t> added_endpoints_;
  std::size_t known_ = 0;          // the first so many have routes
  IdVector<SwitchId, Lid> model_;  // the LID whose routes a new endpoint starts with
};

}  // namespace osmlash
