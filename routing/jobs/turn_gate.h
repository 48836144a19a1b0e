// Decides which turns the jobs' routes may take, so that they and the usual routes together have no
// cycle of dependencies.
//
// On a fat tree those are the turns that ascend in the usual channel order, which has room for the
// ways up and down. Elsewhere detours need more, so the order changes to admit any turn that closes
// no cycle with those in use.
#pragma once

#include <memory>

#include "routing/jobs/approaches.h"

namespace osmlash {

class TurnGate {
 public:
  enum class Answer : std::uint8_t { Taken, Unknown, Refused };

  // Holds the turns of the usual routes and of `laid`, which all ascend in `order`.
  TurnGate(const UsualRoutes& usual, std::initializer_list<const ForwardingTables*> laid,
           const ChannelOrder& order);

  // Whether the first turn of a route in this layer is a dependency, as all later ones are.
  bool binds_first_turn(Layer layer) const { return scheme_.bound_at_first_turn(only(layer)) != 0; }
  Answer ask(LinkId in, LinkId out, Layer layer) const {
    if (open_) return ask_graph(reverse_[out], reverse_[in], layer);
    const std::int64_t* ranks = ranks_.data() + layer * reverse_.size();
    return ranks[raw(out)] < ranks[raw(in)] ? Answer::Taken : Answer::Refused;
  }
  // Whether it can be taken without a change of the order.
  bool fits(LinkId in, LinkId out, Layer layer) const {
    return open_ ? open_->cdg.ascends(reverse_[out], reverse_[in], only(layer))
                 : ask(in, out, layer) == Answer::Taken;
  }
  bool try_take(LinkId in, LinkId out, Layer layer);

  // The next cleanup keeps this turn, and those that were accepted from the start. It drops the
  // others, and forgets all refusals.
  void keep(LinkId in, LinkId out, Layer layer);
  void clean_up();

  bool is_open() const { return open_ != nullptr; }
  // Links visited so far by searches for cycles and by cleanups.
  std::uint64_t work() const { return open_ ? open_->cdg.steps() + open_->cleanup_work : 0; }
  ChannelOrder order() const { return open_ ? open_->cdg.order() : order_; }

 private:
  struct OpenOrder {
    OpenOrder(const UsualRoutes& usual, const ChannelOrder& order);

    Network network;
    ChannelDependencyGraph cdg;
    TurnLayers lasting;
    TurnLayers kept;
    std::uint64_t cleanup_work = 0;
  };

  Answer ask_graph(LinkId first, LinkId second, Layer layer) const {
    const ChannelDependencyGraph& cdg = open_->cdg;
    if ((cdg.accepting(first, second) & only(layer)) != 0) return Answer::Taken;
    return (cdg.refusing(first, second) & only(layer)) != 0 ? Answer::Refused : Answer::Unknown;
  }

  LayerScheme scheme_;
  const ChannelOrder& order_;
  IdVector<LinkId, LinkId> reverse_;
  std::vector<std::int64_t> ranks_;  // by layer and link, if the order is fixed
  std::unique_ptr<OpenOrder> open_;
};

}  // namespace osmlash
