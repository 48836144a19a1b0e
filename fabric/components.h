#pragma once

#include "fabric/ids.h"

namespace osmlash {

// Which nodes or switches the cables taken so far connect: a union-find.
template <class Id>
class Components {
 public:
  explicit Components(std::size_t count) : leader_(count) {
    for (const Id id : leader_.ids()) leader_[id] = id;
  }

  Id leader(Id id) {
    while (leader_[id] != id) id = leader_[id] = leader_[leader_[id]];
    return id;
  }
  bool joined(Id a, Id b) { return leader(a) == leader(b); }
  // False if they were joined already.
  bool join(Id a, Id b) {
    const bool apart = !joined(a, b);
    leader_[leader(a)] = leader(b);
    return apart;
  }

 private:
  IdVector<Id, Id> leader_;
};

}  // namespace osmlash
