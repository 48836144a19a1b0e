// What the grower does for switches that no offer suits.
#include <algorithm>

#include "routing/grower.h"

namespace osmlash {

// Returns whether any switch joined.
bool Grower::rescue_stranded() {
  const std::size_t before = front_.tree().order.size();
  for (const SwitchId sw : declined_) {
    if (hold_[sw] == Hold::Pinned) {
      if (const SwitchId parent = fallback_->parent[sw]; front_.has_joined(parent)) {
        take(sw, front_.offer_from(parent, fallback_->via[sw]), 0);
      }
      continue;
    }
    collect_offers(sw, 0, unreachable - 1);
    const std::vector<Offer> offers = offers_;
    if (std::ranges::any_of(offers, [&](Offer offer) { return take(sw, offer, 0); })) continue;
    for (const Offer offer : offers) {
      const LinkId link = Wavefront::link_of(offer);
      const SwitchId neighbour = front_.source_of(link);
      if (make_way(neighbour, link) && take(sw, front_.offer_from(neighbour, link), 0)) break;
    }
  }
  return front_.tree().order.size() > before;
}

// Gives the neighbour another link, one that suits its present routes and also one more that
// arrives over `onward`.
bool Grower::make_way(SwitchId neighbour, LinkId onward) {
  const Tree& tree = front_.tree();
  if (neighbour == tree.root || hold_[neighbour] == Hold::Pinned) return false;
  const Layer newcomer = growth_->layer_of[raw(graph_->links[onward].to)];
  const auto needed = static_cast<LayerSet>(state_[neighbour].secured | only(newcomer));
  const auto suits_children = [&](LinkId link) {
    for (const LinkId out : graph_->links_from(neighbour)) {
      const SwitchId child = graph_->links[out].to;
      if (tree.via[child] == out && !layers_->admit_all(link, out, state_[child].secured)) {
        return false;
      }
    }
    return true;
  };
  const auto is_below = [&](SwitchId sw) {
    while (sw != neighbour && sw != tree.root) sw = tree.parent[sw];
    return sw == neighbour;
  };

  collect_offers(neighbour, 0, unreachable - 1);
  for (const Offer offer : offers_) {
    const LinkId link = Wavefront::link_of(offer);
    const SwitchId parent = front_.source_of(link);
    if (link == tree.via[neighbour] || is_below(parent)) continue;
    if (!carries(link, needed) || !fits(link, state_[neighbour].layer)) continue;
    if (!layers_->shape().frees_first_turn(newcomer) && !layers_->admit(link, onward, newcomer)) {
      continue;
    }
    if (!suits_children(link)) continue;
    front_.move(neighbour, parent, offer);
    state_[neighbour].secured = needed;
    state_[neighbour].doomed = 0;
    return true;
  }
  return false;
}

// Pins each stranded switch to the fallback tree, and as much of its route there as seems needed.
void Grower::pin_stranded() {
  if (fallback_ == nullptr) fallback_ = &growth_->fallback();
  bool progress = false;
  const auto pin = [&](SwitchId sw) {
    progress = progress || hold_[sw] != Hold::Pinned;
    hold_[sw] = Hold::Pinned;
  };
  for (const SwitchId stranded : declined_) {
    if (!front_.has_joined(fallback_->parent[stranded])) continue;
    LayerSet layers = 0;
    SwitchId sw = stranded;
    do {
      pin(sw);
      layers |= only(growth_->layer_of[raw(sw)]);
      if (front_.has_joined(fallback_->parent[sw]) && carries(fallback_->via[sw], layers)) break;
      sw = fallback_->parent[sw];
    } while (sw != growth_->root);
  }
  if (progress) return;
  for (const SwitchId stranded : declined_) {
    for (SwitchId sw = stranded; sw != growth_->root; sw = fallback_->parent[sw]) pin(sw);
  }
  if (!progress) throw FallbackUnfit();
}

}  // namespace osmlash
