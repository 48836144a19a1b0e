// A channel is a VL of a link. These are the channels that the SL2VL tables give to each SL class.
#pragma once

#include "verify/lanes.h"

namespace osmlash::verify {

struct Channel {
  LinkId link{};
  Vl vl{};
  bool operator==(const Channel&) const = default;
};

// Bit n stands for VL n.
using VlSet = std::uint16_t;

class Channels {
 public:
  explicit Channels(const Lanes& lanes);

  // For packets that enter the link through this row. drop_vl if they do not get onto it.
  Vl vl(Sl sl_class, LinkId link, unsigned row) const {
    return vls_[raw(sl_class)][std::size_t{raw(link)} * row_count_ + row];
  }
  // Where packets from each link arrive, as switch * rows + row.
  const IdVector<LinkId, std::uint32_t>& entrances() const { return entrances_; }

  // The VLs that packets on `held` may want next. None if no packet can want `held` in turn, as
  // with an entry VL, since such a channel is on no cycle.
  VlSet wanted_after(Vl held) const { return wanted_after_[raw(held)]; }
  const std::array<VlSet, 16>& all_wanted() const { return wanted_after_; }

 private:
  std::size_t row_count_;
  std::array<std::vector<Vl>, sl_count> vls_;
  IdVector<LinkId, std::uint32_t> entrances_;
  std::array<VlSet, 16> wanted_after_{};
};

}  // namespace osmlash::verify
