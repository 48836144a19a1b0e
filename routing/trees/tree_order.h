// The channel order of a fat tree. Routes between spines and multicast must turn upward again after
// a descent. If they do so only along the escape tree, and that enters each plane just once, they
// close no cycle with the routes that climb and then descend.
#pragma once

#include "routing/cdg/escape_tree.h"
#include "routing/trees/fat_tree.h"

namespace osmlash {

struct TreeOrder {
  // Lists the switches from one at the top, always taking next the highest that adjoins the list.
  // With `given` it follows only the cables of that escape tree.
  TreeOrder(const FatTree& tree, const EscapeTree* given);

  // Whether every route that climbs and then descends ascends in up_down_ranks(), as it does
  // wherever two switches of one plane have no common child.
  bool admits_all_routes(const FatTree& tree) const;

  SinkTree spanning;  // the escape tree; its order is the list
  IdVector<SwitchId, std::uint32_t> position;
  EscapeTree escape_tree;
};

}  // namespace osmlash
