// Keeps holds from taking more than limits::max_held_share of a switch's capacity toward other
// switches, or one cable if that is more.
#pragma once

#include "maintenance/condition.h"

namespace osmlash {

class HoldBudget {
 public:
  explicit HoldBudget(const RoutedFabric& seen) : seen_(seen) {}

  // For a cable that would move routes all the time. It counts, but is never denied.
  void grant(PortRef at, Hold hold);
  // These are served after all those, in order.
  void ask(PortRef at, Hold hold) { asked_.emplace_back(at, std::move(hold)); }

  // An end of each cable that may be held.
  std::vector<PortRef> cables();
  // Each says whether its part stays in use.
  std::vector<Hold> holds(std::span<const PortRef> avoided) const;

 private:
  std::vector<LinkId> links_at(PortRef at) const;
  bool fits(SwitchId sw, LinkId link) const;

  const RoutedFabric& seen_;
  std::vector<std::pair<PortRef, Hold>> holds_;
  std::vector<std::pair<PortRef, Hold>> asked_;
  std::set<LinkId> taken_;
};

}  // namespace osmlash
