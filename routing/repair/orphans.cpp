#include "routing/repair/orphans.h"

#include <utility>

namespace osmlash {

void Orphans::find(std::span<const PortNumber> column, SwitchId root,
                   std::span<const Break> breaks) {
  column_ = column;
  root_port_ = column[raw(root)];
  for (const SwitchId sw : found_) is_orphan_[sw] = 0;
  found_.clear();
  const auto add = [&](SwitchId sw) {
    if (std::exchange(is_orphan_[sw], 1) == 0) found_.push_back(sw);
  };
  for (const Break& step : breaks) {
    // The destination itself may have been plugged in where the cable was.
    if (step.at == root || column[raw(step.at)] != step.port) continue;
    if (step.next_port == no_port || column[raw(step.next)] == step.next_port) add(step.at);
  }
  for (std::size_t next = 0; next < found_.size();) {
    for (const LinkId id : graph_->links_from(found_[next++])) {
      const Link& link = graph_->links[id];
      if (column[raw(link.to)] == link.to_port) add(link.to);
    }
  }
}

}  // namespace osmlash
