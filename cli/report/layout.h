// Where to draw each switch.
#pragma once

#include "fabric/switch_graph.h"

namespace osmlash {

struct Point {
  double x = 0;
  double y = 0;
};

struct Layout {
  IdVector<SwitchId, Point> at;  // in the unit square
  std::size_t rows = 0;          // 0 unless it is drawn as a tree
  std::size_t widest_row = 0;
};

// A tree is drawn in rows, with the leaves at the bottom. In any other fabric, switches that are
// few hops apart are drawn close together. The same graph always gives the same layout.
Layout lay_out(const SwitchGraph& graph);

}  // namespace osmlash
