// Counts the members of each partition by the rate and MTU of their links.
#pragma once

#include <cstddef>
#include <map>
#include <unordered_map>

#include "qos/partitions/partitions.h"

namespace osmlash::qos {

// Ports by their code on one scale. Ports whose code is unknown are kept apart.
class Tally {
 public:
  struct Share {
    std::size_t count = 0;
    const HostPort* example = nullptr;
  };

  explicit Tally(const Scale& scale) : scale_(&scale) {}

  void add(unsigned code, Share share);
  void add(const Tally& other);

  std::size_t total() const;
  std::size_t count_below(unsigned code) const;
  // The highest code up to `wanted` at which every port can join.
  unsigned within_reach(unsigned wanted) const;
  const HostPort& example(unsigned code) const { return *shares_.at(code).example; }
  const Share& unknown() const { return unknown_; }

 private:
  const Scale* scale_;
  std::map<unsigned, Share> shares_;
  Share unknown_;
};

struct Links {
  Tally rate{rates()};
  Tally mtu{mtus()};

  void add(const HostPort& port);
};

class Census {
 public:
  explicit Census(const Subnet& subnet);

  Links links_of(const Partition& partition) const;

 private:
  Guid sm_port_;
  std::unordered_map<Guid, const HostPort*> by_guid_;
  std::map<NodeKind, Links> by_kind_;
};

}  // namespace osmlash::qos
