// Finds a cheap path for one bundle: a beam search from its switch, hop by hop, to the receiver or
// to the tree of the receiver's other bundles, which it must then follow.
#pragma once

#include <limits>

#include "routing/jobs/sender_tree.h"
#include "routing/jobs/turn_gate.h"

namespace osmlash {

// Seeded and cheap: there is a draw for every link that is priced.
class Noise {
 public:
  // From 0 up to 1.
  float draw() { return static_cast<float>(static_cast<std::int32_t>(next() >> 8)) * 0x1p-24F; }
  std::size_t below(std::size_t limit) { return next() * std::uint64_t{limit} >> 32; }

 private:
  std::uint32_t next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(state_ >> 32);
  }

  std::uint64_t state_ = 1;
};

class PathSearch {
 public:
  PathSearch(const UsualRoutes& usual, const LinkPrices& prices, const SenderTree& tree,
             TurnGate& gate, Noise& noise);

  // Looks for one that costs less than `bound`, with up to `heat` added at random to each link for
  // each unit of the bundle's weight. The gate has taken the turns of a path that it finds.
  bool find(const Bundle& bundle, float heat, float bound, Path& path);

  void narrow_beam(unsigned links) { beam_links_ = links; }
  // Links priced so far.
  std::uint64_t work() const { return work_; }

 private:
  // A way from the sender to a switch.
  struct Label {
    float cost;
    float outlook;  // with what the rest is expected to cost
    SwitchId at;
    LinkId link;
    std::uint32_t previous;
  };
  struct Visit {
    std::uint32_t search = 0;
    std::uint32_t label = 0;
    float cost = 0;  // off the tree: of the way here. On it: of the way from here
  };

  bool search(float bound, Path& path);
  void expand(std::uint32_t from, unsigned hops);
  void reach(const Label& label);
  float turn_cost(LinkId in, LinkId out) const {
    const TurnGate::Answer answer = gate_.ask(in, out, layer_);
    if (answer == TurnGate::Answer::Taken) return 0;
    return answer == TurnGate::Answer::Refused ? std::numeric_limits<float>::infinity()
                                               : tuning::new_turn_cost * bundle_->weight;
  }
  float cost_along_tree(SwitchId sw);
  bool try_take(const Path& path);

  const UsualRoutes& usual_;
  const LinkPrices& prices_;
  const SenderTree& tree_;
  TurnGate& gate_;
  Noise& noise_;
  Approaches approaches_;
  unsigned beam_links_ = tuning::max_beam_links;
  std::uint64_t work_ = 0;

  const Bundle* bundle_ = nullptr;
  Layer layer_ = 0;

  float heat_ = 0;
  float usual_hop_cost_ = 1;  // for a weight of 1: the median over the paths found
  float expected_hop_cost_ = 0;
  unsigned max_hops_ = 0;
  Label best_{};
  std::uint32_t search_ = 0;
  std::uint32_t wave_start_ = 0;  // the first label that may still be replaced
  IdVector<SwitchId, Visit> visits_;
  std::vector<Label> labels_;
  std::array<float, 256> costs_{};  // of one switch's links
  std::vector<std::pair<float, std::uint32_t>> wave_;
};

}  // namespace osmlash
