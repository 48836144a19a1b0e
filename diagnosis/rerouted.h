// Which jobs a change of the tables touches.
#pragma once

#include <unordered_map>

#include "fabric/job.h"
#include "fabric/tables.h"

namespace osmlash {

// It refers to both.
class Rerouting {
 public:
  Rerouting(const RoutedFabric& before, const RoutedFabric& after);

  // Whether a route between two of its ports that are in both fabrics takes another way.
  bool touches(const Job& job) const;

 private:
  bool differs(std::span<const Guid> ports) const;

  const RoutedFabric& before_;
  const RoutedFabric& after_;
  std::unordered_map<Guid, const Endpoint*> kept_;  // of `after`, where their LIDs were in use
  IdVector<SwitchId, SwitchId> earlier_id_;
};

}  // namespace osmlash
