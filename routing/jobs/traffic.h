// The demand as the search sees it. Forwarding is by destination, so all flows from one switch to
// one LID take one path: they are a bundle.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "fabric/demand.h"
#include "fabric/tables.h"

namespace osmlash {

// Flows of one slot run at the same time. The mean load of a pairwise all-to-all is its flood's.
enum class Slot : std::uint8_t { AllToAll, Ring, Tree, Tensor, Forward, Backward, Write, Read };
inline constexpr unsigned slot_count = 8;
// A bit for each slot whose flows need a link each.
inline constexpr unsigned ring_slots = 1U << raw(Slot::Ring) | 1U << raw(Slot::Tensor) |
                                       1U << raw(Slot::Forward) | 1U << raw(Slot::Backward);
inline constexpr unsigned all_slots = (1U << slot_count) - 1;
inline bool is_ring(unsigned slot) { return (ring_slots >> slot & 1U) != 0; }

// Eight steps of a pairwise all-to-all, with a byte of ones for each in which a bundle sends.
struct StepWord {
  std::uint64_t mask = 0;
  std::uint32_t position = 0;
};

// Rates are in units of the fastest adapter's.
struct Bundle {
  SwitchId from{};
  std::uint32_t job = 0;
  std::array<float, slot_count> rates{};
  float weight = 0;  // what a hop of it counts for
  std::uint32_t first_word = 0;
  std::uint16_t word_count = 0;
  std::uint8_t sparse_slots = 0;  // a bit for each with a rate, but AllToAll
  bool is_movable = false;

  bool is_ring() const { return (sparse_slots & ring_slots) != 0; }
  unsigned slots() const { return sparse_slots | (all_to_all() > 0 ? 1U : 0U); }
  float all_to_all() const { return rates[raw(Slot::AllToAll)]; }
};

struct Receiver {
  SwitchId root{};
  Lid lid{};
  std::uint32_t first_bundle = 0;
  std::uint32_t bundle_count = 0;
  std::uint32_t rings = 0;  // the first bundles: those of rings, and those that may not move
  std::uint32_t laid = 0;   // the first bundles. The others are set aside, and have no path
  bool is_movable = false;  // it has a bundle that may move, and may gain
  bool has_slow_ring = false;
  bool chooses_again = false;
  std::vector<LinkId> tree{};  // the links that they take
};

// The receivers of all-to-alls whose steps are in time with each other: those of one size on one
// rail of a job. Receivers that are in none are grouped by their other patterns.
struct Communicator {
  std::uint32_t job = 0;
  std::uint32_t group_size = 0;
  float flow_rate = 0;  // of a flow in its step, over the number of steps
  std::uint32_t words = 0;
  std::vector<Receiver> receivers{};
};

struct JobTraffic {
  // Bundles start on the routes of these tables, and those that have none there are left out.
  JobTraffic(const SwitchGraph& graph, const Demand& demand, std::span<const std::uint8_t> movable,
             const ForwardingTables& forwarding);

  std::span<const Bundle> laid_bundles(const Receiver& to) const {
    return std::span(bundles).subspan(to.first_bundle, to.laid);
  }

  std::vector<Communicator> communicators;
  std::vector<Bundle> bundles;
  std::vector<StepWord> step_words;
  std::vector<std::uint32_t> job_sizes;  // in receivers
  IdVector<LinkId, float> slowness;      // the time that a link takes for a rate of 1
  // A switch at one of its ends has hosts of movable jobs, and others.
  IdVector<LinkId, std::uint8_t> serves_others;
};

}  // namespace osmlash
