#include "routing/grower.h"

#include <algorithm>
#include <bit>

namespace osmlash {

Grower::Grower(const SwitchGraph& graph, const Turns& turns, const Distances& distances,
               const Loads& loads, Layers& layers, float focus)
    : graph_(&graph),
      turns_(&turns),
      distances_(&distances),
      layers_(&layers),
      front_(graph, distances, loads, focus),
      state_(graph.switches.size()),
      hold_(graph.switches.size()) {}

const Tree& Grower::grow(const Growth& growth) {
  growth_ = &growth;
  fallback_ = nullptr;
  std::ranges::fill(hold_, Hold::Free);
  if (growth.standing != nullptr) {
    for (const SwitchId sw : growth.standing->branches()) hold_[sw] = Hold::Standing;
  }
  for (;; pin_stranded()) {
    restart();
    spread();
    bool moved = false;
    while (!declined_.empty() && rescue_stranded()) {
      moved = true;
      spread();
    }
    if (declined_.empty()) {
      if (moved) front_.restore_order();
      return front_.tree();
    }
  }
}

void Grower::restart() {
  front_.start(growth_->root);
  state_[growth_->root] = {layers_->shape().all()};
  declined_.clear();
}

// Leaves in declined_ the switches that were offered a link and are still off the tree.
void Grower::spread() {
  const bool repairing = growth_->standing != nullptr;
  for (auto wave = front_.advance(); !wave.empty(); wave = front_.advance()) {
    for (const SwitchId sw : wave) {
      if (repairing ? settle_in_repair(sw) : settle(sw)) continue;
      front_.decline(sw);
      declined_.push_back(sw);
    }
  }
  std::erase_if(declined_, [&](SwitchId sw) { return front_.has_joined(sw); });
  std::ranges::sort(declined_);
  declined_.erase(std::unique(declined_.begin(), declined_.end()), declined_.end());
}

// Takes the first of offers_ that fits, and if it can, one that also fulfils the wish.
bool Grower::take_any(SwitchId sw, LayerSet wish) {
  const auto take_first = [&](LayerSet wanted) {
    return std::ranges::any_of(offers_, [&](Offer offer) {
      return take(sw, offer, wanted) || take_in_other_layer(sw, offer, wanted);
    });
  };
  return take_first(wish) || (wish != 0 && take_first(0));
}

bool Grower::settle(SwitchId sw) {
  if (hold_[sw] == Hold::Pinned) {
    const SwitchId parent = fallback_->parent[sw];
    return front_.has_joined(parent) && take(sw, front_.offer_from(parent, fallback_->via[sw]), 0);
  }
  const Offer best = front_.best_offer(sw);
  const LayerSet wish = wish_of(sw);
  if (take(sw, best, wish)) return true;

  collect_offers(sw, depth_of(best), depth_of(best));
  return take_any(sw, wish);
}

bool Grower::settle_in_repair(SwitchId sw) {
  if (hold_[sw] == Hold::Pinned) return settle(sw);
  const Offer best = front_.best_offer(sw);
  const LinkId link = Wavefront::link_of(best);
  const SwitchId source = front_.source_of(link);
  const bool gains =
      growth_->is_new != nullptr && ((*growth_->is_new)[link] != 0 || state_[source].over_new_link);
  if (gains && take(sw, best, 0)) return true;

  if (const LinkId old = growth_->standing->via[sw]; old != no_link) {
    const SwitchId parent = front_.source_of(old);
    if (front_.depth(parent) <= front_.depth(source)) {
      if (take(sw, front_.offer_from(parent, old), 0)) return true;
      hold_[sw] = Hold::Free;
    }
    if (hold_[sw] == Hold::Standing) return false;
  }
  return settle(sw);
}

bool Grower::take(SwitchId sw, Offer offer, LayerSet wish) {
  const LinkId link = Wavefront::link_of(offer);
  const Layer layer = growth_->layer_of[raw(sw)];
  if (!carries(link, wish) || !fits(link, layer)) return false;
  join(sw, offer, layer, wish);
  return true;
}

bool Grower::take_in_other_layer(SwitchId sw, Offer offer, LayerSet wish) {
  ReturnRoutes* const back = growth_->return_routes;
  const LinkId link = Wavefront::link_of(offer);
  if (back == nullptr || !carries(link, wish)) return false;
  const unsigned open =
      back->open_layers(growth_->root, sw) & ~state_[front_.source_of(link)].doomed;
  for (unsigned rest = open; rest != 0; rest &= rest - 1) {
    const auto layer = static_cast<Layer>(std::countr_zero(rest));
    if (!fits(link, layer) || !back->admit(growth_->root, sw, layer)) continue;
    join(sw, offer, layer, wish);
    return true;
  }
  return false;
}

void Grower::join(SwitchId sw, Offer offer, Layer layer, LayerSet wish) {
  const LinkId link = Wavefront::link_of(offer);
  const SwitchId parent = front_.source_of(link);
  front_.join(sw, parent, offer);
  const auto secured =
      static_cast<LayerSet>(wish | (only(layer) & ~layers_->shape().with_entry_lane));
  const bool over_new_link =
      growth_->is_new != nullptr && ((*growth_->is_new)[link] != 0 || state_[parent].over_new_link);
  state_[sw] = {secured, state_[parent].doomed, layer, over_new_link};
}

// Lists the offers of the neighbours that have joined within these depths: the shortest first, and
// of those the cheapest.
void Grower::collect_offers(SwitchId sw, unsigned min_depth, unsigned max_depth) {
  offers_.clear();
  for (const LinkId out : graph_->links_from(sw)) {
    const Link& link = graph_->links[out];
    const unsigned depth = front_.depth(link.to);
    if (depth < min_depth || depth > max_depth) continue;
    offers_.push_back(front_.offer_from(link.to, link.reverse));
  }
  std::ranges::sort(offers_, {}, [&](Offer offer) { return std::pair(depth_of(offer), offer); });
}

// Whether a route that starts with this link fits the layer.
bool Grower::fits(LinkId link, Layer layer) {
  if (layers_->shape().frees_first_turn(layer)) return secure(front_.source_of(link), layer);
  return carries(link, only(layer));
}

// Whether routes that started elsewhere can go on over this link, in all these layers.
bool Grower::carries(LinkId link, LayerSet layers) {
  const SwitchId from = front_.source_of(link);
  if (layers == 0 || from == growth_->root) return true;
  const LinkId before = front_.tree().via[from];
  const TurnId turn = turns_->id(before, link);
  if ((layers & ~(state_[from].secured & layers_->holding(turn))) == 0) return true;
  if ((layers & (state_[from].doomed | layers_->refusing(turn))) != 0) return false;
  for (unsigned rest = layers; rest != 0; rest &= rest - 1) {
    if (!secure(from, static_cast<Layer>(std::countr_zero(rest)))) return false;
  }
  return layers_->admit_all(before, link, layers);
}

// Puts all turns from the switch's link to the root into the layer, if it takes them.
bool Grower::secure(SwitchId sw, Layer layer) {
  const LayerSet bit = only(layer);
  if ((state_[sw].secured & bit) != 0) return true;
  const Tree& tree = front_.tree();
  bool possible = true;
  chain_.clear();
  for (SwitchId at = sw; possible && (state_[at].secured & bit) == 0; at = tree.parent[at]) {
    chain_.push_back(at);
    const SwitchId parent = tree.parent[at];
    possible = (state_[at].doomed & bit) == 0 &&
               (parent == tree.root ||
                (layers_->refusing(turns_->id(tree.via[parent], tree.via[at])) & bit) == 0);
  }
  for (; !chain_.empty(); chain_.pop_back()) {
    const SwitchId at = chain_.back();
    const SwitchId parent = tree.parent[at];
    possible =
        possible && (parent == tree.root || layers_->admit(tree.via[parent], tree.via[at], layer));
    (possible ? state_[at].secured : state_[at].doomed) |= bit;
  }
  return possible;
}

}  // namespace osmlash
