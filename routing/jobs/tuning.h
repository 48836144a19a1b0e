// The constants that shape the jobs' routes. Only the ratios of the costs matter.
#pragma once

#include <cstddef>
#include <cstdint>

namespace osmlash::tuning {

// For each collision that a step of a pairwise all-to-all can expect: with its own flows of that
// step, and with other groups, of which each pays half.
inline constexpr float same_step_cost = 18;
inline constexpr float other_group_cost = 10;
// A later job may fill what a link has left, so a job packs its flows and leaves whole links free.
inline constexpr float spare_room_cost = 8;
// Beside hosts that are not being routed, it also keeps to as few links as it can.
inline constexpr float spreading_cost = 10;
// A collision matters most to a job that has few for its size, within this factor of the mean.
inline constexpr float max_urgency = 4;
// How often in a search the costs are adjusted to each job's times.
inline constexpr unsigned forecasts = 10;
// A link costs this much times the sixth power of its flooded load.
inline constexpr float flood_cost = 3.5F;
// By as much as floods take longer than this, the jobs' flows count rather than their rates.
inline constexpr float full_flood_time = 1.3F;
inline constexpr float max_fullness = 0.8F;
// Flooded loads count against this share of their job's highest, so that the highest matter most.
inline constexpr float flood_level = 0.85F;
// That level sinks by this factor after each forecast of a flood that is slower than at the start.
inline constexpr float flood_leeway_step = 0.93F;
inline constexpr float min_flood_leeway = 0.7F;
// For overloading a link in a ring or a pipeline, where one flow sets the pace of all.
inline constexpr float ring_overload_cost = 50;
inline constexpr float tree_overload_cost = 4;
inline constexpr float storage_overload_cost = 4;
// A link that stays overloaded grows dearer each round, as in McMurchie and Ebeling's PathFinder.
inline constexpr float history_step = 2;
inline constexpr float ring_history_step = 0.3F;
inline constexpr float history_decay = 0.97F;
// Once rings have been laid first, all links count as this dear, so that they stay as good.
inline constexpr float settled_ring_history = 4;
// Where rings must collide, those of small jobs should. The cost is this, plus the jobs' mean size
// over the usual.
inline constexpr float least_ring_stake = 0.1F;
// For each hop, so that a detour must gain something. Flows outside the all-to-all count less.
inline constexpr float hop_cost = 0.2F;
inline constexpr float sparse_flow_weight = 0.05F;
// Turns that no route takes yet use up room in the channel dependency graph.
inline constexpr float new_turn_cost = 0.5F;
// Rings that share a link negotiate by themselves, with up to this share of the work.
inline constexpr double negotiation_share = 0.25;
inline constexpr float negotiation_noise = 10;
// While only rings are laid, noise cannot spoil the other patterns.
inline constexpr float rings_first_noise = 200;
inline constexpr unsigned max_negotiation_rounds = 600;

// Annealing: the noise on each link's cost at the start, and the share of the work that it lasts.
inline constexpr double first_noise = 12;
inline constexpr double noisy_share = 0.8;

// Links priced by a search for every host, which takes under half a second. Fewer hosts get their
// share of it.
inline constexpr std::uint64_t search_work = 9'000'000;
inline constexpr unsigned min_search_rounds = 2;
inline constexpr unsigned max_search_rounds = 200;
// Dependencies that no route makes any longer are dropped after this many rounds.
inline constexpr unsigned rounds_per_cleanup = 4;
inline constexpr unsigned max_commit_rounds = 4;
// A path search goes on from the cheapest switches at each hop, until it has priced so many links.
// With less than ample work for each bundle, the beam is narrower and the noise lower.
inline constexpr unsigned min_beam_links = 6;
inline constexpr unsigned max_beam_links = 48;
inline constexpr double ample_work_per_bundle = 2500;
// It expects each further hop to cost this share of the usual, and drops a way that then cannot
// win.
inline constexpr float expected_hop_share = 0.6F;
inline constexpr unsigned max_extra_hops = 4;
// Each refusal of a turn is remembered, so the next try takes another way.
inline constexpr unsigned tries_per_path = 4;
// The entries stay unless the jobs' speeds, summed over their patterns, gain this much. Moving
// routes that are in use reorders packets, so that takes more.
inline constexpr double min_gain = 0.005;
inline constexpr double min_gain_of_routed = 0.04;

// A running job may take this much longer for a new one. The promise is 2%; the rest is a margin
// for the estimate.
inline constexpr float tolerated_slowdown = 1.01F;
// Its collisions count this much more after each forecast that finds it slower than that.
inline constexpr float protest_factor = 1.4F;
inline constexpr float max_protest = 8;
inline constexpr float ceiling_cost = 100'000;
// The links priced in all tries to slow none, and the share of them that starts from the best
// routes.
inline constexpr double retry_work = 9'000'000;
inline constexpr double making_way_share = 0.4;
inline constexpr unsigned min_retries = 6;
inline constexpr unsigned max_retries = 200;
// These shares of the receivers then choose again, with this noise.
inline constexpr float retried_share = 0.4F;
inline constexpr float retried_share_in_way = 0.7F;
inline constexpr float retry_noise = 30;
inline constexpr double retry_negotiation_share = 0.1;
// A link on which a slowed job waits counts as loaded this much more, which fades with each try.
inline constexpr float deterrence_step = 1;
inline constexpr float deterrence_decay = 0.9F;
// The other tries start from the old routes. Their steps grow while they do no harm, and may lose
// a little speed, which lets them cross a plateau.
inline constexpr float step_growth = 1.5F;
inline constexpr float step_shrinkage = 0.85F;
inline constexpr float min_step_share = 0.1F;
inline constexpr double tolerated_setback = 0.01;

// A larger all-to-all keeps the usual routes, which are in rank order, and only its ring and tree
// are searched: its flows would take more memory than the tables.
inline constexpr std::size_t max_all_to_all_bundles = 200'000;
inline constexpr std::size_t max_step_table_bytes = 32U << 20U;
inline constexpr std::size_t max_cached_steps = 4'000'000;

}  // namespace osmlash::tuning
