// The ways in which the search changes one receiver's tree. Its communicator must be in focus.
#pragma once

#include "routing/jobs/path_search.h"

namespace osmlash {

class TreeMoves {
 public:
  TreeMoves(const UsualRoutes& usual, const JobTraffic& traffic, LinkPrices& prices,
            TurnGate& gate);

  // Each bundle takes a cheaper path, if no other bundle holds its switch to the present one.
  void reroute_each(Receiver& to, float heat);
  // All are taken off and laid again, and the new tree stays if it is cheaper.
  void regrow(Receiver& to, float heat);
  // Lays the bundles that have been set aside. It may fail part of the way.
  bool try_lay_rest(Receiver& to);
  // Lays all bundles as these entries lead them.
  void follow(Receiver& to, std::span<const PortNumber> column);

  void narrow_beam(unsigned links) { search_.narrow_beam(links); }
  std::uint64_t work() const { return search_.work(); }

 private:
  void queue_movable(std::span<const Bundle> bundles);

  const SwitchGraph& graph_;
  const JobTraffic& traffic_;
  LinkPrices& prices_;
  SenderTree tree_;
  Noise noise_;
  PathSearch search_;
  std::vector<const Bundle*> queue_;
  Path path_;
  std::vector<Path> old_paths_{1};
};

}  // namespace osmlash
