#include "routing/passes/fit.h"

#include <algorithm>

#include "routing/model/tuning.h"
#include "routing/passes/seeding.h"
#include "routing/paths/balanced.h"

namespace osmlash {
namespace {

float focus_for(Grain grain) {
  return grain == Grain::PerLid ? tuning::settled_focus : tuning::no_focus;
}

Layers fit_single_layer(Paths& paths, LayerScheme scheme, const EscapeTree* escape_tree) {
  const float focus = focus_for(paths.grain);
  Layers layers = Layers::empty(paths, scheme, escape_tree);
  const double refused = seed_layer(paths, layers);
  balance_in_layers(paths, layers, focus, LastResort::EscapeTree);
  if (refused <= tuning::few_refusals) return layers;
  for (int round = 0; paths.grain == Grain::PerSwitch && round < tuning::reseeding_rounds;
       ++round) {
    balance(paths, focus);
    layers = Layers::empty(paths, scheme, escape_tree);
    seed_layer(paths, layers);
    balance_in_layers(paths, layers, focus, LastResort::EscapeTree);
  }
  drop_unused_dependencies(paths, layers);
  balance_in_layers(paths, layers, focus, LastResort::PresentRoute);
  return layers;
}

Layers add_layers(Paths& paths, const Layers& single, unsigned vls, EscapeTrees kind) {
  paths.change_grain(Grain::PerSwitch);
  Layers layers =
      widen(paths, single, LayerScheme::with_entry_vl(std::min(vls, limits::max_layers)), kind);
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
    balance_in_layers(paths, layers, focus_for(paths.grain), LastResort::EscapeTree);
    if (paths.stretch() == 1) return layers;
  }
  Layers single = fit_single_layer(paths, LayerScheme::with_entry_vl(1), escape_tree);
  if (clients == Clients::AnySl || paths.stretch() <= tolerated_stretch(clients)) return single;
  if (clients == Clients::Auto) {
    Paths trial = paths;
    Layers shared = add_layers(trial, single, vls, EscapeTrees::Shared);
    if (trial.stretch() <= limits::shared_escape_tree_max_stretch) {
      paths = std::move(trial);
      return shared;
    }
  }
  return add_layers(paths, single, vls, EscapeTrees::Separate);
}

}  // namespace

Layers fit_into_layers(Paths& paths, unsigned vls, Clients clients, const EscapeTree* escape_tree) {
  const Grain selected = paths.grain;
  Layers layers = choose_layers(paths, vls, clients, escape_tree);
  if (paths.grain == Grain::PerLid) return layers;
  drop_unused_dependencies(paths, layers);
  paths.change_grain(Grain::PerLid);
  for (int pass = 0; pass < (selected == Grain::PerLid ? 3 : 1); ++pass) {
    balance_in_layers(paths, layers, focus_for(selected), LastResort::PresentRoute);
  }
  return layers;
}

}  // namespace osmlash
