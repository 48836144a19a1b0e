// The routes toward a block of LIDs, as the set of LIDs that each link carries. A switch may have
// more than one entry for a LID, and then the block stands for every choice among them.
#pragma once

#include "verify/lid_set.h"
#include "verify/sweep_order.h"

namespace osmlash::verify {

struct Destination {
  const Endpoint* end;
  Lid lid;
};

// Scratch space for one thread, to be filled with one block after another.
class RouteBlock {
 public:
  RouteBlock(const SwitchGraph& graph, const SweepOrder& order);

  void load(std::span<const Destination> destinations, Columns columns);
  void add_entry(SwitchId sw, std::size_t position, PortNumber port);
  // The entries so far that lead to these links discard their packets instead.
  void close(std::span<const LinkId> links);

  std::span<const Destination> destinations() const { return destinations_; }
  // Whether the destination's own switch may send its packets over a link.
  bool leaves_home(std::size_t position) const { return leaving_home_.contains(position); }
  const LinkSet& used_links() const { return use_.links; }
  // Only for a used link.
  const LidSet& over(LinkId link) const { return use_.by_link[link]; }

  // The LIDs for which some choice of entries discards a switch's packets, or lets them circle.
  LidsBySwitch undelivered() const { return leading_to(discarded_); }
  LidsBySwitch circling() const { return leading_to(LidsBySwitch(discarded_.size())); }

 private:
  LidsBySwitch leading_to(const LidsBySwitch& dead_ends) const;

  LidSet all_;
  LidSet leaving_home_;
  const SwitchGraph& graph_;
  const SweepOrder& order_;
  std::span<const Destination> destinations_;
  LinkUse use_;
  LidsBySwitch discarded_;  // an entry names neither a link nor the destination's port
};

}  // namespace osmlash::verify
