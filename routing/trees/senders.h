// Leads the senders of a fat tree to one destination after another, in the order of their ranks.
#pragma once

#include <array>

#include "routing/model/sink_tree.h"
#include "routing/trees/main_paths.h"

namespace osmlash {

// Pairs of hosts whose route takes a cable.
struct CablePairs {
  std::int32_t upward = 0;
  std::int32_t downward = 0;
};

// The leaf before or after a destination's, in rank order. It sends there in the first or last few
// steps of an all-to-all, which can be free of collisions even on a worn tree. They stay so for
// longest if it strays into the plane of the host that is farthest from it.
struct NeighbourLeaf {
  SwitchId leaf = no_switch;
  SwitchId plane = no_switch;
};
using NeighbourLeaves = std::array<NeighbourLeaf, 2>;

class SenderRouter {
 public:
  explicit SenderRouter(const FatTree& tree);

  // Forgets the earlier destinations.
  void start(const MainPaths& main_paths);
  // A switch joins the main path where a shortest way leads to it. A sender that has no such way,
  // or only an overloaded one, takes its cheapest shortest one. The column's other entries stay.
  void route(SwitchId destination, std::span<const FatTree::Step> main_path,
             const NeighbourLeaves& neighbours, Column column);
  // Adds the routes to the latest destination.
  void count_pairs(IdVector<CableId, CablePairs>& pairs) const;

 private:
  struct Use {
    std::int32_t last = INT32_MIN / 2;  // the latest destination that was given it upward
    std::int32_t upward = 0;            // routes
    std::int32_t astray = 0;            // routes downward, off their main path
    float allowance = 0;                // routes upward for each destination
  };
  struct State {
    std::int32_t joined = -1;  // the destination for which the rest is valid
    SwitchId next{};
    CableId cable{};
    PortNumber port{};
    bool climbs = false;
    bool on_main_path = false;
    std::int32_t routes = 0;  // from other switches
  };
  struct Way {
    float cost;
    const FatTree::Step* step;
  };

  bool has_joined(SwitchId sw) const { return state_[sw].joined == now_; }
  void join(SwitchId sw, const State& state);
  void gather_below(SwitchId sw);
  float climb_cost(SwitchId from, CableId cable) const;
  float descent_cost(CableId cable) const;
  float overload_cost(CableId cable, float load) const;
  float cost_from(SwitchId sw) const;
  Way cheapest_way(SwitchId sw) const;
  void take_cheapest_way(SwitchId sw);
  void stray(SwitchId sender, const NeighbourLeaves& neighbours);
  void count_routes(Column column);

  const FatTree& tree_;
  std::vector<SwitchId> senders_;
  IdVector<SwitchId, std::int32_t> hosts_;
  IdVector<SwitchId, float> window_;       // ranks that the hosts below it send to in one step
  IdVector<SwitchId, float> uplink_time_;  // of each cable upward, if all had an equal share
  const MainPaths* main_paths_ = nullptr;
  IdVector<CableId, Use> use_;
  IdVector<SwitchId, State> state_;
  IdVector<SwitchId, std::int32_t> last_passed_;  // the latest destination whose routes did
  std::vector<SwitchId> joined_;                  // each after its next switch
  std::int32_t now_ = 0;
  SwitchId destination_{};
  SwitchId preferred_plane_ = no_switch;  // of the present sender
  const std::uint8_t* hops_ = nullptr;
};

}  // namespace osmlash
