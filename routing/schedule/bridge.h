// A bridge is tables between two routings that have no channel order in common. Its turns go with
// those of the one, and also with those of the other.
#pragma once

#include "routing/schedule/entries.h"

namespace osmlash {

class BridgeBuilder {
 public:
  // `tree` is the way of last resort, and may be a forest. No route moves onto a `closed` link.
  BridgeBuilder(const SwitchGraph& graph, const Layering& layering, AdmitTurn admit,
                const EscapeTree& tree, std::span<const LinkId> closed);

  // Moves few entries, so that all turns are admitted and every switch that delivers still does.
  // It cannot fail if the tree spans the graph and its turns are admitted in every layer. If it
  // fails, the column stays as it was.
  bool try_conform(const Addressee& to, std::span<PortNumber> column);

 private:
  bool try_grow(const Addressee& to);
  bool try_pin(SwitchId sw);
  bool try_attach_anywhere(SwitchId sw);
  bool try_attach(SwitchId sw, LinkId via, LayerSet transit);
  void keep_old_links();
  bool is_attached(SwitchId sw) const { return depth_[sw] != unreachable; }

  const SwitchGraph& graph_;
  const Layering& layering_;
  AdmitTurn admit_;
  const EscapeTree& tree_;
  IdVector<LinkId, std::uint8_t> is_closed_;
  Entries old_;
  SinkTree escape_;
  std::vector<SwitchId> pinned_;

  std::span<const Layer> layer_of_;
  IdVector<SwitchId, LinkId> via_;
  IdVector<SwitchId, LayerSet> transit_;
  IdVector<SwitchId, std::uint16_t> depth_;
  std::vector<SwitchId> fresh_;    // attached, but their old children have not been asked yet
  std::vector<SwitchId> missing_;  // they deliver, and are not attached
  std::vector<std::pair<std::uint32_t, LinkId>> candidates_;
  std::uint32_t choices_ = 0;
};

}  // namespace osmlash
