// Everything that a subnet manager programs or answers, as plain data indexed by a SwitchGraph.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "fabric/switch_graph.h"

namespace osmlash {

// The out-port of every switch for every LID. Stored LID by LID, because both routing and checking
// follow one destination through the whole fabric.
class ForwardingTables {
 public:
  ForwardingTables() = default;
  explicit ForwardingTables(const SwitchGraph& graph)
      : ForwardingTables(graph.switches.size(), graph.lid_limit) {
    std::fill_n(ports_.get(), size(), no_port);
  }
  ForwardingTables(const ForwardingTables& other)
      : ForwardingTables(other.switch_count_, other.lid_limit_) {
    std::copy_n(other.ports_.get(), size(), ports_.get());
  }
  ForwardingTables& operator=(const ForwardingTables& other) {
    return *this = ForwardingTables(other);
  }
  ForwardingTables(ForwardingTables&&) = default;
  ForwardingTables& operator=(ForwardingTables&&) = default;

  // A copy that takes no memory until one of the two is accessed for writing. That first access
  // makes the real copy, so threads that fill one table together need one that is not shared.
  ForwardingTables shared() const {
    ForwardingTables twin;
    twin.switch_count_ = switch_count_;
    twin.lid_limit_ = lid_limit_;
    twin.ports_ = ports_;
    return twin;
  }

  std::size_t lid_limit() const { return lid_limit_; }
  std::span<PortNumber> toward(Lid lid) {
    if (ports_.use_count() > 1) [[unlikely]]
      *this = ForwardingTables(*this);
    return {ports_.get() + offset(lid), switch_count_};
  }
  std::span<const PortNumber> toward(Lid lid) const {
    return {ports_.get() + offset(lid), switch_count_};
  }
  PortNumber& at(SwitchId sw, Lid lid) { return toward(lid)[raw(sw)]; }
  PortNumber at(SwitchId sw, Lid lid) const { return toward(lid)[raw(sw)]; }
  // Both have the same switches, and that LID.
  bool agrees_on(Lid lid, const ForwardingTables& other) const {
    return ports_ == other.ports_ ||
           std::memcmp(toward(lid).data(), other.toward(lid).data(), switch_count_) == 0;
  }
  bool operator==(const ForwardingTables& other) const {
    return lid_limit_ == other.lid_limit_ && size() == other.size() &&
           std::equal(ports_.get(), ports_.get() + size(), other.ports_.get());
  }

 private:
  ForwardingTables(std::size_t switch_count, std::size_t lid_limit)
      : switch_count_(switch_count), lid_limit_(lid_limit), ports_(new PortNumber[size()]) {}
  std::size_t size() const { return switch_count_ * lid_limit_; }
  std::size_t offset(Lid lid) const { return raw(lid) * switch_count_; }

  std::size_t switch_count_ = 0;
  std::size_t lid_limit_ = 0;
  std::shared_ptr<PortNumber[]> ports_;
};

struct LidPair {
  Lid source{};
  Lid destination{};
};

// In place of an SL, for tables that were read from a live subnet.
inline constexpr Sl unknown_sl{sl_count};   // the pair may talk, but its PathRecord was not seen
inline constexpr Sl no_path{2 * sl_count};  // the pair shares no partition, and sends nothing

// The SL that a PathRecord gives. LIDs that share all their SLs form a group: one group for a
// routing without SLs, one per switch for ours, and at worst one per LID.
struct PathSls {
  IdVector<Lid, std::uint16_t> group_of;  // a LID past the end is in group 0
  std::size_t group_count = 1;
  std::vector<Sl> by_groups{Sl{0}};  // at destination group * group_count + source group

  std::size_t group(Lid lid) const { return raw(lid) < group_of.size() ? group_of[lid] : 0; }
  Sl at(Lid source, Lid destination) const {
    return by_groups[group(destination) * group_count + group(source)];
  }
  bool operator==(const PathSls&) const = default;
};

// One SL2VL table. It starts as VL0 for every SL.
class Sl2Vl {
 public:
  Vl operator[](Sl sl) const { return static_cast<Vl>(nibbles_ >> (4U * raw(sl)) & 15U); }
  void set(Sl sl, Vl vl) {
    const unsigned shift = 4U * raw(sl);
    nibbles_ = (nibbles_ & ~(std::uint64_t{15} << shift)) | std::uint64_t{raw(vl)} << shift;
  }
  auto operator<=>(const Sl2Vl&) const = default;

 private:
  std::uint64_t nibbles_ = 0;
};

// The SL2VL tables of one switch. In-ports whose tables agree for every out-port share a row.
struct SwitchSl2Vl {
  IdVector<PortNumber, std::uint8_t> row_of;      // per in-port
  std::vector<IdVector<PortNumber, Sl2Vl>> rows;  // each per out-port

  Sl2Vl at(PortNumber in, PortNumber out) const { return rows[row_of[in]][out]; }
  bool operator==(const SwitchSl2Vl&) const = default;
};

struct Sl2VlTables {
  IdVector<SwitchId, SwitchSl2Vl> switches;  // empty: VL0 for every SL everywhere
  std::map<PortRef, Sl2Vl> hosts;            // a port that is absent sends every SL on VL0
  std::set<PortRef> unknown;  // out-ports of switches beyond which no packet can be followed
  bool operator==(const Sl2VlTables&) const = default;
};

// A switch copies a group's packet to each of its listed ports but the one it came in on.
struct MulticastTree {
  Lid mlid{};
  SlSet sls = 1;                                      // the SLs that the group may be sent on
  IdVector<SwitchId, std::vector<PortNumber>> ports;  // one entry for every switch
  bool operator==(const MulticastTree&) const = default;
};

struct Tables {
  ForwardingTables forwarding;
  PathSls path_sls;
  Sl2VlTables sl2vl;
  std::vector<MulticastTree> multicast;
};

// Copies share the fabric and its graph.
class RoutedFabric {
 protected:
  struct Topology {
    explicit Topology(Fabric cabling) : fabric(std::move(cabling)), graph(fabric) {}

    Fabric fabric;
    SwitchGraph graph;
  };
  Topology& topology() { return *topology_; }

 private:
  explicit RoutedFabric(std::shared_ptr<Topology> topology) : topology_(std::move(topology)) {}

  std::shared_ptr<Topology> topology_;

 public:
  explicit RoutedFabric(Fabric cabling)
      : RoutedFabric(std::make_shared<Topology>(std::move(cabling))) {}

  RoutedFabric without_tables() const { return RoutedFabric(topology_); }
  std::shared_ptr<const Fabric> shared_fabric() const { return {topology_, &fabric}; }
  bool has_fabric_of(const RoutedFabric& other) const {
    return topology_ == other.topology_ || fabric == other.fabric;
  }

  const Fabric& fabric = topology_->fabric;
  const SwitchGraph& graph = topology_->graph;
  Tables tables;
};

}  // namespace osmlash
