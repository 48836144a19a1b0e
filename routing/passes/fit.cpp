#include "routing/passes/fit.h"

#include <algorithm>

#include "routing/model/tuning.h"
#include "routing/passes/seeding.h"
#include "routing/paths/balanced.h"

namespace osmlash {
namespace {

float focus_for(Granularity granularity) {
  return granularity == Granularity::PerLid ? tuning::settled_focus : tuning::no_focus;
}

Layers fit_single_layer(Paths& paths, LayerScheme scheme, const EscapeTree* escape_tree) {
  const float focus = focus_for(paths.granularity);
  Layers layers = Layers::empty(paths, scheme, escape_tree);
  const double refused = seed_layer(paths, layers);
  balance_in_layers(paths, layers, focus, LastResort::EscapeTree);
  const bool is_per_switch = paths.granularity == Granularity::PerSwitch;
  if (refused <= tuning::few_refusals || (is_per_switch && paths.network->is_large()))
    return layers;
  for (int round = 0; is_per_switch && round < tuning::reseeding_rounds; ++round) {
    balance(paths, focus);
    layers = Layers::empty(paths, scheme, escape_tree);
    seed_layer(paths, layers);
    balance_in_layers(paths, layers, focus, LastResort::EscapeTree);
  }
  drop_unused_dependencies(paths, layers);
  balance_in_layers(paths, layers, focus, LastResort::PresentRoute);
  return layers;
}

Layers add_layers(Paths& paths, const Layers& single, unsigned vls) {
  paths.change_granularity(Granularity::PerSwitch);
  Layers layers =
      widen(paths, single, LayerScheme::with_entry_vl(std::min(vls, limits::max_layers)));
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) drop_unused_dependencies(paths, layers);
    balance_in_layers(paths, layers, tuning::no_focus, LastResort::PresentRoute);
  }
  return layers;
}

Layers choose_layers(Paths& paths, unsigned vls, Clients clients, const EscapeTree* escape_tree) {
  if (vls == 1) return fit_single_layer(paths, LayerScheme::one_vl(), escape_tree);
  if (Layers layers = Layers::empty(paths, LayerScheme::one_vl(), escape_tree);
      seed_layer(paths, layers, tuning::few_refusals) <= tuning::few_refusals) {
    balance_in_layers(paths, layers, focus_for(paths.granularity), LastResort::EscapeTree);
    if (paths.stretch() == 1) return layers;
  }
  Layers single = fit_single_layer(paths, LayerScheme::with_entry_vl(1), escape_tree);
  if (clients == Clients::AnySl || paths.stretch() <= 1) return single;
  return add_layers(paths, single, vls);
}

}  // namespace

Layers fit_into_layers(Paths& paths, unsigned vls, Clients clients, const EscapeTree* escape_tree) {
  const Granularity selected = paths.granularity;
  Layers layers = choose_layers(paths, vls, clients, escape_tree);
  if (paths.granularity == Granularity::PerLid) return layers;
  drop_unused_dependencies(paths, layers);
  paths.change_granularity(Granularity::PerLid);
  std::vector<Destination> spread = paths.destinations;
  if (selected == Granularity::PerSwitch && paths.network->is_large()) {
    std::erase_if(spread, [&](const Destination& to) {
      return to.lid == first_host_lid(paths.network->graph, to.root);
    });
  }
  for (int pass = 0; pass < (selected == Granularity::PerLid ? 3 : 1); ++pass) {
    balance_in_layers(paths, layers, spread, focus_for(selected), LastResort::PresentRoute);
  }
  return layers;
}

}  // namespace osmlash
