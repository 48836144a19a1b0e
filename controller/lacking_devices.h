// The devices that do not hold the tables that were checked, and what an update does about them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "controller/devices.h"
#include "maintenance/condition.h"

namespace osmlash {

struct LackingDevice {
  std::string name;  // anybody's text
  std::set<Table> tables;
  bool refused = false;  // it said no to some; otherwise they just did not arrive

  std::vector<std::string_view> table_names() const;
};

using LackingByGuid = std::map<Guid, LackingDevice>;

// A sentence for each of the first few, and one for the rest.
std::vector<std::string> describe(const LackingByGuid& devices);

class LackingDevices {
 public:
  // What a failed packet means for the rest of the schedule, in rising order.
  enum class Verdict : std::uint8_t {
    GoOn,         // the proof does not depend on it
    RouteAround,  // the switch is bypassed until it has its tables
    Rediscover    // it may be a cable that has just failed
  };

  void start_sweep() { failed_.clear(); }
  Verdict note(const Subnet& subnet, const Packet& packet, bool lanes_matter);
  // After a whole schedule: stops bypassing the switches that took all. Returns whether any did.
  bool readmit();
  std::vector<Notice> conclude(bool is_complete);

  // As of the last sweep that was concluded.
  const LackingByGuid& devices() const { return devices_; }
  // A device that always refuses must not keep the subnet in error for ever.
  bool puts_sweep_in_error() const;
  // Each with the tables in which it may hold anything.
  const std::map<Guid, std::set<Table>>& bypassed() const { return bypassed_; }

 private:
  LackingByGuid devices_;
  LackingByGuid failed_;
  std::map<Guid, std::set<Table>> bypassed_;
  unsigned failed_sweeps_ = 0;
};

}  // namespace osmlash
