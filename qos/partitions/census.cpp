#include "qos/partitions/census.h"

#include <set>

namespace osmlash::qos {

void Tally::add(unsigned code, Share share) {
  Share& mine = scale_->find(code) != nullptr ? shares_[code] : unknown_;
  mine.count += share.count;
  if (mine.example == nullptr) mine.example = share.example;
}

void Tally::add(const Tally& other) {
  for (const auto& [code, share] : other.shares_) add(code, share);
  add(0, other.unknown_);
}

std::size_t Tally::total() const {
  std::size_t count = 0;
  for (const auto& [code, share] : shares_) count += share.count;
  return count;
}

std::size_t Tally::count_below(unsigned code) const {
  std::size_t count = 0;
  for (const auto& [own, share] : shares_) count += scale_->below(own, code) ? share.count : 0;
  return count;
}

unsigned Tally::within_reach(unsigned wanted) const {
  for (const auto& [code, share] : shares_) {
    if (scale_->below(code, wanted)) wanted = code;
  }
  return wanted;
}

void Links::add(const HostPort& port) {
  rate.add(port.rate, {1, &port});
  mtu.add(port.mtu, {1, &port});
}

Census::Census(const Subnet& subnet) : sm_port_(subnet.sm_port) {
  for (const HostPort& port : subnet.ports) {
    by_guid_[port.guid] = &port;
    by_kind_[port.kind].add(port);
  }
}

Links Census::links_of(const Partition& partition) const {
  std::set<NodeKind> kinds;
  std::set<const HostPort*> named;
  for (const Member& member : partition.members) {
    if (member.ports == Ports::All || member.ports == Ports::Cas) kinds.insert(NodeKind::Ca);
    if (member.ports == Ports::All || member.ports == Ports::Routers)
      kinds.insert(NodeKind::Router);
    const Guid guid = member.ports == Ports::Self ? sm_port_ : member.guid;
    const auto port = by_guid_.find(guid);
    if (guid != Guid{} && port != by_guid_.end()) named.insert(port->second);
  }
  Links links;
  for (const auto& [kind, all] : by_kind_) {
    if (!kinds.contains(kind)) continue;
    links.rate.add(all.rate);
    links.mtu.add(all.mtu);
  }
  for (const HostPort* port : named) {
    if (!kinds.contains(port->kind)) links.add(*port);
  }
  return links;
}

}  // namespace osmlash::qos
