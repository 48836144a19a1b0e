// Every constant that shapes the routes, with its reason. Those that operators meet are in
// base/limits.h.
#pragma once

#include <cstddef>

namespace osmlash::tuning {

// Within `focused_hops` of the destination, each hop counts `focus` times as much as the one before
// it. A high focus gathers a destination's routes on few links, where they cannot collide with each
// other, and leaves the other links to the destinations still to come. A repair has only one pass.
inline constexpr unsigned focused_hops = 4;
inline constexpr float first_focus = 8;
inline constexpr float repair_focus = 4;
inline constexpr float settled_focus = 2;
inline constexpr float no_focus = 1;

// A sender's flows do not collide with each other. 1 would be exact for the mean number of
// collisions; 2 gives more bandwidth on tori.
inline constexpr float own_flow_credit = 2;
// Routes that enter switches with hosts, for each one that ends there: about 1 on a tree, and over
// 4 on a torus.
inline constexpr double through_route_ratio = 2.8;
// A shortest-path DAG pays only if it serves several sink trees.
inline constexpr int min_trees_per_dag = 3;

// Up to this share of refused hops, equally short ways around the refused turns are likely.
inline constexpr double few_refusals = 0.002;
// Free routes that start from fitting ones clash less, so each round leaves out fewer turns.
inline constexpr int reseeding_rounds = 3;

// Beyond this many passes over the orphans, growing the whole sink tree again is quicker.
inline constexpr unsigned max_orphan_passes = 16;
// So few orphans can all move for less than it costs to root the escape tree.
inline constexpr std::size_t few_orphans = 4;

}  // namespace osmlash::tuning
