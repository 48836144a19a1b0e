// Switches that take a schedule write by write, for the brute-force oracle to judge.
#pragma once

#include <functional>

#include "fabric/schedule.h"
#include "tests/unit/oracle.h"

namespace osmlash {

class Devices {
 public:
  // Switches with unknown SL2VL tables get random ones.
  Devices(const RoutedFabric& routed, TablesInForce in_force, unsigned seed);

  // One for each entry, SL2VL table, switch in a multicast tree, and cable.
  using Write = std::function<void(Devices&)>;
  std::vector<Write> writes_of(const Step& step) const;
  // Also does what is no write.
  void take(const Step& step);

  struct Fates {
    std::set<std::pair<Lid, SwitchId>> arriving;
    std::set<std::pair<Lid, SwitchId>> circling;
  };
  Fates fates() const;
  // Packets must not circle. Of the SLs that nobody asked for, it sends on two.
  OracleVerdict dependencies() const;

  TablesInForce state;

 private:
  Tables on_active_cables() const;
  void add_writes(const Sl2VlTables& wanted, std::vector<Write>& writes) const;
  void add_writes(const std::vector<MulticastTree>& wanted, std::vector<Write>& writes) const;

  const RoutedFabric* routed_;
};

// Every subset of few writes. Of many: none, all, all but one, and random ones. Calls
// visit(devices).
void for_each_mix(const Devices& before, const Step& step, unsigned seed,
                  const std::function<void(const Devices&)>& visit);

}  // namespace osmlash
