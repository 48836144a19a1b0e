// Where routing overrides the operator's QoS settings.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "fabric/ids.h"

namespace osmlash {

// Each names options that the operator has set, and no others.
struct RoutedSlDropped {
  std::string sl2vl_option;
  Sl sl{};
};
struct VlWithoutWeight {
  std::vector<std::string> options;
};
struct ClassesShareLanes {
  std::string sl2vl_option;
  unsigned classes = 0;
  unsigned vls_per_class = 0;
  unsigned classes_with_own_lanes = 0;
};
struct LayersChooseSls {
  unsigned first_sl = 0;
  unsigned layers = 0;
  std::vector<std::string> overridden_options;
};

using LaneDiagnostic =
    std::variant<RoutedSlDropped, VlWithoutWeight, ClassesShareLanes, LayersChooseSls>;

std::string describe(const LaneDiagnostic& diagnostic);

}  // namespace osmlash
