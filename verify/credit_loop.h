// A buffer is a VL of a link. A packet that takes a turn holds one buffer while it waits for the
// next, and a circle of such waits is a credit loop.
#pragma once

#include <deque>
#include <utility>

#include "verify/flow.h"

namespace osmlash::verify {

struct Waits {
  // A buffer's number is its link shifted left by this, plus its VL.
  unsigned vl_bits = 0;
  std::size_t buffer_count = 0;
  // Pairs of a wanted and a held buffer, sorted by the first. Held buffers that nothing can want
  // are left out.
  std::deque<std::pair<std::uint32_t, std::uint32_t>> wanted_and_held;
  std::uint16_t vls_used = 0;
};

Waits list_waits(const Lanes& lanes, const TurnTable& turns);

// A short loop, without witnesses, or nothing.
std::vector<LoopStep> find_credit_loop(Waits waits);

// Names for each step a pair, of hosts if possible, or else a multicast group.
void find_witnesses(const Lanes& lanes, const Wiring& wiring, std::vector<LoopStep>& loop);

}  // namespace osmlash::verify
