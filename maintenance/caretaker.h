// Follows a fabric from sweep to sweep, and decides which cables routes stay off. No I/O.
#pragma once

#include "fabric/switch_graph.h"
#include "maintenance/flap_damper.h"
#include "maintenance/upkeep.h"

namespace osmlash {

class Caretaker {
 public:
  using Time = FlapDamper::Time;

  // After a discovery. Holds begin and end only here.
  void observe(const Fabric& fabric, Time now, std::chrono::seconds first_hold);
  // The drains in force stay if the text cannot be read.
  void read_drains(const std::string& file, std::string_view text, const std::string& problem);
  // An end of each cable to avoid in the fabric that was last observed.
  std::vector<PortRef> decide(const Fabric& fabric, std::span<const PortRef> unhealthy,
                              Guid manager_port);
  // After the routing that followed.
  void note_routing(const Fabric& fabric, const SwitchGraph& graph, std::uint64_t entries_moved);
  // Counts what an earlier run knew, and this one has not seen, as down.
  void recall(const Fabric& earlier);

  // What has changed since the last call.
  std::vector<Remark> take_remarks();
  const Upkeep& upkeep() const { return upkeep_; }
  std::span<Drain> drains() { return upkeep_.drains; }
  // When the first hold ends; Time::max() if there is none.
  Time next_release() const;
  Fabric remembered() const { return inventory_.as_fabric(); }

  // Ends the holds at a port or switch, or all of them, and stops missing what is down there. Gives
  // a sentence for each.
  std::vector<std::string> release(std::optional<Place> place);

 private:
  void list_down();

  Inventory inventory_;
  FlapDamper damper_;
  std::vector<DrainEntry> entries_;
  std::vector<Happening> news_;
  Upkeep upkeep_;
  Upkeep remarked_;
};

}  // namespace osmlash
