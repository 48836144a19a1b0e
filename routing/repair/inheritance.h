// Translates an earlier routing onto a changed graph. It makes no route of its own.
#pragma once

#include "routing/passes/routing.h"
#include "routing/paths/link_loads.h"
#include "routing/repair/matching.h"
#include "routing/repair/orphans.h"

namespace osmlash {

class Inheritance {
 public:
  Inheritance(const SwitchGraph& graph, const SwitchGraph& old_graph, const Routing& old)
      : graph_(graph), old_graph_(old_graph), old_(old), match_(graph, old_graph) {}

  const Matching& match() const { return match_; }
  std::vector<Break> lost_cables() const;
  std::vector<Break> lost_escape_cables() const;
  // Empty if there is none.
  IdVector<LinkId, std::uint8_t> new_links() const;

  // The entries toward every endpoint that is in an old one's place.
  ForwardingTables entries() const;
  // The same, but in the old tables' memory where nothing differs.
  ForwardingTables finished_entries() const;
  // What is left of them.
  std::vector<EscapeTree> escape_trees() const;
  Layering layering() const;
  ChannelOrder order() const;
  // No link may be new.
  LoadCounts loads(const LoadCounts& old) const;
  std::vector<std::uint32_t> added_endpoints() const;

 private:
  std::vector<Break> lost_among(const std::function<bool(LinkId)>& counts) const;

  const SwitchGraph& graph_;
  const SwitchGraph& old_graph_;
  const Routing& old_;
  const Matching match_;
};

}  // namespace osmlash
