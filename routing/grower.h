// Grows one destination's tree so that every switch's route fits a layer.
//
// A switch takes the cheapest of its shortest offers that fits. If none fits it waits for a longer
// one. A switch that is left over gets two more chances: a neighbour changes its own link to suit
// it, or else it is pinned to a fallback tree that is known to fit, and the tree is grown again.
// Pins only accumulate, so at worst the result is the fallback tree.
//
// After a fault, mend() places only the switches that lost their route.
#pragma once

#include <functional>
#include <stdexcept>

#include "routing/layers.h"
#include "routing/orphans.h"
#include "routing/wavefront.h"

namespace osmlash {

// Lets the grower move a pair to another layer, where the route back must fit as well.
class ReturnRoutes {
 public:
  virtual ~ReturnRoutes() = default;
  // The layers that are not known to refuse the route from `from` to `to`.
  virtual LayerSet open_layers(SwitchId from, SwitchId to) = 0;
  virtual bool admit(SwitchId from, SwitchId to, Layer layer) = 0;
};

struct Growth {
  SwitchId root{};
  std::span<const Layer> layer_of;        // per switch
  std::function<const Tree&()> fallback;  // asked for only when needed
  std::span<const LayerSet> wishes{};     // per switch: layers that routes behind it may need
  ReturnRoutes* return_routes = nullptr;  // null: pairs keep their layers

  // A repair. Switches on this tree keep their links, and the others keep theirs where that is no
  // longer. Either moves for a better route over a link that is new.
  const Tree* standing = nullptr;
  const IdVector<LinkId, std::uint8_t>* is_new = nullptr;
};

struct FallbackUnfit : std::runtime_error {
  FallbackUnfit() : std::runtime_error("the fallback tree does not fit the layers") {}
};

class Grower {
 public:
  Grower(const SwitchGraph& graph, const Turns& turns, const Distances& distances,
         const Loads& loads, Layers& layers, float focus);

  const Tree& grow(const Growth& growth);
  // Finds routes for the orphans and moves no other. They may be `detour` hops longer than the
  // shortest, and more if nothing else fits. Returns false if some find no link.
  bool mend(const Growth& growth, const Orphans& orphans, unsigned detour);
  // After mend(), only as much of the tree as the orphans' routes need.
  const Tree& tree() const { return front_.tree(); }
  // The layer of each switch's route in the last tree.
  Layer layer_of(SwitchId sw) const { return state_[sw].layer; }

 private:
  using Offer = Wavefront::Offer;

  struct State {
    LayerSet secured = 0;  // layers that hold every turn from this switch's link to the root
    LayerSet doomed = 0;   // layers that refuse one of those turns
    Layer layer = 0;
    bool over_new_link = false;
  };
  enum class Hold : std::uint8_t { Free, Standing, Pinned };

  LayerSet wish_of(SwitchId sw) const {
    return growth_->wishes.empty() ? LayerSet{0} : growth_->wishes[raw(sw)];
  }
  unsigned depth_of(Offer offer) const {
    return front_.depth(front_.source_of(Wavefront::link_of(offer)));
  }
  void restart();
  void spread();
  bool take_any(SwitchId sw, LayerSet wish);
  bool settle(SwitchId sw);
  bool settle_in_repair(SwitchId sw);
  bool take(SwitchId sw, Offer offer, LayerSet wish);
  bool take_in_other_layer(SwitchId sw, Offer offer, LayerSet wish);
  void join(SwitchId sw, Offer offer, Layer layer, LayerSet wish);
  void collect_offers(SwitchId sw, unsigned min_depth, unsigned max_depth);

  bool fits(LinkId link, Layer layer);
  bool carries(LinkId link, LayerSet layers);
  bool secure(SwitchId sw, Layer layer);

  void leave_over_fallback(SwitchId sw, const Orphans& orphans);
  void adopt_with_parents(SwitchId sw, const Orphans& orphans, unsigned detour);
  bool adopt(SwitchId sw, const Orphans& orphans, unsigned longest);
  void join_if_standing(SwitchId sw, const Orphans& orphans);

  bool rescue_stranded();
  bool make_way(SwitchId neighbour, LinkId onward);
  void pin_stranded();

  const SwitchGraph* graph_;
  const Turns* turns_;
  const Distances* distances_;
  Layers* layers_;
  Wavefront front_;
  const Growth* growth_ = nullptr;
  const Tree* fallback_ = nullptr;
  IdVector<SwitchId, State> state_;
  IdVector<SwitchId, Hold> hold_;
  std::vector<SwitchId> declined_;
  std::vector<Offer> offers_;
  std::vector<SwitchId> chain_;
};

}  // namespace osmlash
