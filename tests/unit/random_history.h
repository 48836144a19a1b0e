// A small fabric to which things happen: faults, repairs, drains, jobs, rebalances and new options.
#pragma once

#include <random>

#include "tests/unit/updates.h"

namespace osmlash {

class RandomHistory {
 public:
  enum class Size : std::uint8_t { Tiny, Small };
  RandomHistory(unsigned seed, Size size);

  // Makes `plan` the old one, and plans for the next event.
  void advance();

  std::string shape;
  bool is_tree = false;
  bool is_routed_anew = false;
  std::unique_ptr<Plan> old;
  std::unique_ptr<Plan> plan;

 private:
  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  void choose_shape(Size size);
  void choose_options();
  PortRef any_cable();
  void change_faults();
  void change_jobs();
  Fabric present() const;

  std::mt19937_64 random_;
  Fabric whole_;
  PlanRequest request_;
  std::vector<PortRef> cut_;
  std::vector<NodeId> dead_;
};

}  // namespace osmlash
