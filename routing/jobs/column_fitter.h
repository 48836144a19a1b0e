// Makes a whole column of entries for a LID around the paths of its bundles. Every other switch may
// send to that LID too, and its route may now lead onto those paths by a turn that is not safe.
#pragma once

#include "routing/jobs/turn_gate.h"

namespace osmlash {

class ColumnFitter {
 public:
  ColumnFitter(const UsualRoutes& usual, TurnGate& gate);

  // The switches on `tree` take its links. The others keep their usual entry where it fits, and
  // else take the shortest way that does. On failure the column is left alone.
  bool try_fit(SwitchId root, Lid lid, std::span<const LinkId> tree, Column column);
  // Whether these entries are safe as they are, and lead wherever the usual ones do.
  bool try_take(SwitchId root, Lid lid, std::span<const PortNumber> column);

 private:
  enum class State : std::uint8_t { Unseen, Waiting, Joined };
  struct Effort {
    bool reorders = false;    // the channel order may change for it
    bool as_transit = false;  // routes from other switches must be able to pass the switch
  };
  struct Entry {
    LinkId link = no_link;
    SwitchId next{};
    std::uint16_t hops = 0;
    State state = State::Unseen;
    LayerSet open = 0;  // layers in which the gate has taken all turns from its link on
  };

  void start(SwitchId root, std::span<const PortNumber> column);
  bool try_join_all(SwitchId root, std::span<const PortNumber> usual, std::span<const LinkId> tree,
                    bool as_transit);
  bool follow(SwitchId sw, Effort effort);
  bool try_join(SwitchId sw, LinkId link, Effort effort);
  bool try_join_anywhere(SwitchId sw, Effort effort);
  bool allows(LinkId in, LinkId out, Layer layer, Effort effort) const;

  const UsualRoutes& usual_;
  TurnGate& gate_;
  std::vector<std::pair<LinkId, SwitchId>>
      step_at_;  // by switch and port; no_link if none or avoided
  std::size_t ports_ = 1;
  SwitchId root_{};
  std::span<const Layer> layer_of_;
  IdVector<SwitchId, Entry> entries_;
  std::vector<SwitchId> chain_;
  std::vector<SwitchId> waiting_;
  std::vector<SwitchId> rerouted_;
  std::vector<std::pair<std::uint16_t, LinkId>> options_;
};

}  // namespace osmlash
