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

  float all_to_all() const { return rates[raw(Slot::AllToAll)]; }
};

struct Receiver {
  SwitchId root{};
  Lid lid{};
  std::uint32_t first_bundle = 0;
  std::uint32_t bundle_count = 0;
  bool is_movable = false;     // any of its bundles
  std::vector<LinkId> tree{};  // the links that they take
};

// The receivers of one all-to-all, whose steps are in time with each other. Those that are in none
// are grouped by job.
struct Communicator {
  std::uint32_t job = 0;
  float flow_rate = 0;  // of a flow in its step, over the number of steps
  std::uint32_t words = 0;
  bool is_movable = false;
  std::vector<Receiver> receivers{};
};

struct JobTraffic {
  // Bundles start on the routes of these tables, and those that have none there are left out.
  JobTraffic(const SwitchGraph& graph, const Demand& demand, std::span<const std::uint8_t> movable,
             const ForwardingTables& forwarding);

  std::span<Bundle> bundles_of(const Receiver& to) {
    return std::span(bundles).subspan(to.first_bundle, to.bundle_count);
  }
  std::span<const Bundle> bundles_of(const Receiver& to) const {
    return std::span(bundles).subspan(to.first_bundle, to.bundle_count);
  }

  std::vector<Communicator> communicators;
  std::vector<Bundle> bundles;
  std::vector<StepWord> step_words;
  std::vector<std::uint32_t> job_sizes;  // in receivers
  IdVector<LinkId, float> slowness;      // the time that a link takes for a rate of 1
};

}  // namespace osmlash
