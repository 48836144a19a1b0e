// Translates an earlier routing onto a changed graph. It makes no route of its own.
#pragma once

#include "routing/draft.h"
#include "routing/matching.h"

namespace osmlash {

class Inheritance {
 public:
  Inheritance(const SwitchGraph& graph, const SwitchGraph& old_graph,
              const ForwardingTables& old_forwarding, const Layering& old_layering);

  const Matching& match() const { return match_; }
  const LayerShape& shape() const { return old_.shape; }
  std::vector<Break> lost_cables() const;

  // The entries toward LIDs that are still on their switch, the pairs' layers, and what is left of
  // the backbones.
  void copy_routes(Draft& draft) const;
  std::vector<LinkRanks> ranks() const;

  // Whether the old routing has books, and has lost nothing but cables.
  bool has_valid_books() const;
  // The loads, which then still count the broken routes. Returns the turns that the layers held.
  TurnUse copy_books(Draft& draft) const;

 private:
  void copy_entries(ForwardingTables& forwarding) const;
  PairLayers pair_layers() const;

  const SwitchGraph& graph_;
  const SwitchGraph& old_graph_;
  const ForwardingTables& old_forwarding_;
  const Layering& old_;
  const Matching match_;
};

}  // namespace osmlash
