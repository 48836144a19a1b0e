// The constants that shape the jobs' routes. A cost of 1 is that of filling an idle link with
// flooded all-to-all traffic.
#pragma once

#include <cstddef>
#include <cstdint>

namespace osmlash::tuning {

// For each collision that a step of a pairwise all-to-all can expect: with its own flows of that
// step, with those of other steps once its ranks have drifted apart, and with other groups.
inline constexpr float same_step_cost = 16;
inline constexpr float other_step_cost = 0.25F;
inline constexpr float other_group_cost = 16;
// Flooded loads count against this share of their job's highest, so that the highest matter most.
inline constexpr float flood_level = 0.85F;
// For overloading a link in a ring or a pipeline, where one flow sets the pace of all.
inline constexpr float ring_overload_cost = 20;
inline constexpr float tree_overload_cost = 4;
inline constexpr float storage_overload_cost = 4;
// A link that stays overloaded grows dearer each round, as in McMurchie and Ebeling's PathFinder.
inline constexpr float history_step = 0.5F;
inline constexpr float history_decay = 0.97F;
// For each hop, so that a detour must gain something. Flows outside the all-to-all count less.
inline constexpr float hop_cost = 0.2F;
inline constexpr float sparse_flow_weight = 0.05F;
// Turns that no route takes yet use up room in the channel dependency graph.
inline constexpr float new_turn_cost = 0.5F;

// Annealing: the noise on each link's cost at the start, and the share of the work that it lasts.
inline constexpr float first_noise = 12;
inline constexpr float noisy_share = 0.8F;

// Links priced by a search for every host, which takes about half a second. Fewer hosts get their
// share of it.
inline constexpr std::uint64_t search_work = 20'000'000;
inline constexpr unsigned min_search_rounds = 3;
inline constexpr unsigned max_search_rounds = 200;
// Dependencies that no route makes any longer are dropped after this many rounds.
inline constexpr unsigned rounds_per_cleanup = 4;
inline constexpr unsigned max_commit_rounds = 4;
// A path search goes on from the cheapest switches at each hop, until it has priced so many links.
inline constexpr unsigned beam_links = 96;
inline constexpr unsigned max_extra_hops = 4;
// Each refusal of a turn is remembered, so the next try takes another way.
inline constexpr unsigned tries_per_path = 4;
// New routes must gain this much, or the entries stay.
inline constexpr double min_gain = 1.002;

// A running job may take this much longer for a new one. The promise is 2%; the rest is a margin
// for the estimate.
inline constexpr float tolerated_slowdown = 1.01F;
inline constexpr float running_job_cost = 16;
inline constexpr float ceiling_cost = 1000;
inline constexpr unsigned guard_attempts = 3;

// A larger all-to-all keeps the usual routes, which are in rank order, and only its ring and tree
// are searched: its flows would take more memory than the tables.
inline constexpr std::size_t max_all_to_all_bundles = 200'000;
inline constexpr std::size_t max_step_table_bytes = 32U << 20U;
inline constexpr std::size_t max_cached_steps = 4'000'000;

}  // namespace osmlash::tuning
