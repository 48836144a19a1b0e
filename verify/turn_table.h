// A turn is a link into a switch and a link out of it. This table holds the SL classes that take
// each turn, apart by the SL2VL row through which they entered the first link, since the row and
// the class together decide their VL on it.
#pragma once

#include <span>
#include <vector>

#include "verify/lanes.h"

namespace osmlash::verify {

class TurnTable {
 public:
  explicit TurnTable(const Lanes& lanes) : row_count_(lanes.row_count()) {
    std::size_t size = 0;
    for (const Switch& sw : lanes.graph.switches) {
      blocks_.push_back({size, sw.link_count});
      size += std::size_t{sw.link_count} * (sw.link_count + 1);
    }
    classes_.resize(size * row_count_);
  }

  // One entry per row. Links are counted among those of switch `at`, the one coming in by its
  // reverse. One past the last out-link stands for leaving to an endpoint.
  SlSet* rows(SwitchId at, unsigned in_index, unsigned out_index) {
    return &classes_[position(at, in_index, out_index)];
  }
  const SlSet* rows(SwitchId at, unsigned in_index, unsigned out_index) const {
    return &classes_[position(at, in_index, out_index)];
  }

  std::size_t bytes() const { return classes_.size() * sizeof(SlSet); }
  void merge(const TurnTable& other) {
    for (std::size_t i = 0; i < classes_.size(); ++i) classes_[i] |= other.classes_[i];
  }

 private:
  struct Block {
    std::size_t start;
    std::size_t link_count;
  };
  // Routes to one LID share the out-link, so that index is the outer one.
  std::size_t position(SwitchId at, unsigned in_index, unsigned out_index) const {
    return (blocks_[at].start + out_index * blocks_[at].link_count + in_index) * row_count_;
  }

  std::size_t row_count_;
  IdVector<SwitchId, Block> blocks_;
  std::vector<SlSet> classes_;
};

}  // namespace osmlash::verify
