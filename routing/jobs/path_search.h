// Finds the cheapest shortest path for one flow that can be written over a destination's entries
// without any dependency leaving the channel order.
#pragma once

#include <functional>
#include <map>

#include "routing/passes/routing.h"

namespace osmlash {

// Links in the direction of the traffic.
using Path = std::vector<LinkId>;

class PathSearch {
 public:
  // Is told whether the entries use that link already.
  using Cost = std::function<float(LinkId, bool)>;

  PathSearch(const SwitchGraph& graph, const Routing& routing, Cost cost);

  // Empty if there is none.
  Path cheapest(SwitchId from, SwitchId to, std::span<const PortNumber> column);

 private:
  struct Option {
    float cost;  // of the whole way from here
    LinkId link;
    auto operator<=>(const Option&) const = default;
  };

  bool ascends(LinkId in, LinkId out) const;
  std::vector<LinkId> links_into(SwitchId sw) const;
  const Option* best_after(LinkId in) const;
  void list_options(SwitchId sw);

  const SwitchGraph& graph_;
  const Routing& routing_;
  Cost cost_;
  std::map<SwitchId, IdVector<SwitchId, std::uint16_t>> distances_;  // by destination
  const IdVector<SwitchId, std::uint16_t>* distance_ = nullptr;
  std::span<const PortNumber> column_;
  IdVector<SwitchId, std::vector<Option>> options_;  // cheapest first
};

}  // namespace osmlash
