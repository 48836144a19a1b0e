// Which LIDs can talk to each other, by the P_Key tables of their ports.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// The entries of one P_Key table. The top bit of each says that the port is a full member.
using PKeys = std::set<std::uint16_t>;

class Memberships {
 public:
  // A port that is not added may talk to any other.
  explicit Memberships(const SwitchGraph& graph) : kind_of_(graph.lid_limit) {}

  void add(const Endpoint& end, const PKeys& pkeys);

  // The same for LIDs whose ports have the same P_Keys.
  std::size_t kind_of(Lid lid) const { return kind_of_[lid]; }
  bool may_talk(Lid a, Lid b) const;

 private:
  IdVector<Lid, std::size_t> kind_of_;  // 0: unknown
  std::map<PKeys, std::size_t> kinds_;
  std::vector<PKeys> pkeys_{1};  // by kind
};

}  // namespace osmlash
