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
// Time grows with the square of the switches. Above this many, a switch's tree is balanced once,
// fitted once, and kept for its first LID. That takes a third of the time. Paths get about 1%
// longer, and random pairs lose 2 to 3%.
inline constexpr std::size_t most_switches_for_all_passes = 1500;

// A switch with up to this share of a usual leaf's hosts may be a spine with storage on it.
inline constexpr double min_leaf_fill = 0.25;
// A tree has few hosts above its leaves, few cables within a level, and few pairs of hosts that
// have a shorter way than up and down. Tori, dragonflies and random graphs are far beyond these.
inline constexpr double max_raised_hosts = 0.25;
inline constexpr double max_flat_links = 0.05;
inline constexpr double max_detoured_pairs = 0.02;
inline constexpr int max_tree_height = 8;
// What more than this share of the switches have is taken for how the tree was meant to be cabled.
inline constexpr double usual_share = 0.75;
// Blank ranks for a leaf, per cable upward. More would leave the last cables idle.
inline constexpr double max_blanks = 0.25;
// If more of the destinations find no room on a cable, the tree is tapered, not worn. Spreading
// that many would take long, and cost random pairs their bandwidth.
inline constexpr double max_surplus = 0.15;
// A sender leaves the main paths when its cable carries this much more than its share.
inline constexpr float uplink_tolerance = 1.05F;
// What a cable's load beyond its capacity costs, in collisions. It decides a flood's time.
inline constexpr float overload_cost = 16;
// What a neighbouring leaf gains by the plane that keeps its first steps free of collisions.
inline constexpr float neighbour_credit = 3;
// A way off the main path compares this many last steps up, which decide the way down.
inline constexpr std::size_t ways_tried = 6;
// What an idle cable costs, in collisions. It decides between a slow one and a fast one.
inline constexpr float idle_cable_cost = 0.1F;
// Runs of ranks are routed apart, so threads can share them. Within one the loads even out.
inline constexpr std::size_t ranks_per_run = 1200;
// A round of relief brings a flood's busiest links down to this share of their load. Each move may
// put a pairwise all-to-all out of step, so there are few, and none if the flood is fast enough.
inline constexpr float flood_relief = 0.95F;
inline constexpr std::size_t hosts_per_flood_move = 20;
inline constexpr float tolerated_flood_time = 1.25F;
// Hops that relief may follow: so many for each route from a switch to a host, and some more.
inline constexpr std::size_t relief_work_per_route = 2;
inline constexpr std::size_t least_relief_work = 200'000;
// Fewer slow adapters are taken for faults that will be mended.
inline constexpr double min_slow_adapters = 0.05;

// Beyond this many passes over the orphans, growing the whole sink tree again is quicker.
inline constexpr unsigned max_orphan_passes = 16;
// In pairs of hosts per link: about twice the mean load. With ten cables down, one more then moves
// half as many entries as without it, and bandwidth is 0.1% lower.
inline constexpr float repair_jitter = 5;
// The jitter hides small errors in the loads. So beyond this many routes from a switch to a host,
// they are counted from a sample of the senders, down to one in so many.
inline constexpr std::size_t surveyed_routes = 200'000;
inline constexpr std::size_t max_sender_sampling = 6;
// So few orphans can all move for less than it costs to root the escape tree.
inline constexpr std::size_t few_orphans = 4;

// Tables with fewer whole routes between hosts were made for another fabric.
inline constexpr double min_adopted_routes = 0.9;
// Each bridge frees turns for the next. Those that help at all do so within a few.
inline constexpr unsigned max_bridges = 4;
// Each moves the gap in a ring by a cable or more, and costs about as much as a repair. So
// large fabrics get fewer: as many as make this many forwarding entries, within these bounds.
inline constexpr std::size_t tree_bridge_entries = 60'000'000;
inline constexpr std::size_t min_tree_bridges = 6;
inline constexpr std::size_t max_tree_bridges = 48;

// Less work than this many forwarding entries does not pay for a thread.
inline constexpr std::size_t entries_per_thread = 100'000;

}  // namespace osmlash::tuning
