#include "sl2vl/diagnostics.h"

#include <fmt/format.h>

namespace osmlash {
namespace {

std::string sentence(const RoutedSlDropped& drop) {
  return fmt::format("{} drops SL {}, which carries routed traffic; it is delivered",
                     drop.sl2vl_option, raw(drop.sl));
}

std::string sentence(const VlWithoutWeight& starved) {
  return fmt::format("with {}, a VL in use has no arbitration weight; it gets the least",
                     fmt::join(starved.options, " and "));
}

std::string sentence(const ClassesShareLanes& shared) {
  return fmt::format(
      "{} has {} classes and routing needs {} VLs for each, so between switches only {} have "
      "lanes of their own; later classes share them in turn",
      shared.sl2vl_option, shared.classes, shared.vls_per_class, shared.classes_with_own_lanes);
}

std::string sentence(const LayersChooseSls& layers) {
  const auto& options = layers.overridden_options;
  return fmt::format(
      "routing gives each path one of SLs {} to {}, so a PathRecord query that names another SL "
      "gets no "
      "record{}{}; osmlash.clients=any-sl avoids that",
      layers.first_sl, layers.first_sl + layers.layers - 1,
      options.empty() ? "" : ", and between switches it overrides ", fmt::join(options, " and "));
}

}  // namespace

std::string describe(const LaneDiagnostic& diagnostic) {
  return std::visit([](const auto& kind) { return sentence(kind); }, diagnostic);
}

}  // namespace osmlash
