// The wires of a fabric by number, with their rates, and the flows of a group on them.
#pragma once

#include <span>
#include <vector>

#include "verify/completion.h"

namespace osmlash::verify {

// The links keep their numbers. Each endpoint's cable follows, first toward the switch.
using WireIndex = std::uint32_t;

// Rates are in Gb/s, and a message is 1 Gb.
class Wires {
 public:
  explicit Wires(const SwitchGraph& switches);

  std::size_t size() const { return rates_.size(); }
  WireIndex from(EndpointIndex host) const { return link_count_ + 2 * host; }
  WireIndex to(EndpointIndex host) const { return from(host) + 1; }
  Wire operator[](WireIndex wire) const;

  double rate(WireIndex wire) const { return rates_[wire]; }
  double usual_rate() const { return usual_rate_; }
  double rate_of(std::uint32_t mbps) const { return mbps == 0 ? usual_rate_ : mbps / 1000.0; }
  double link_rate(const RankGroup& group) const { return rate_of(group.mbps); }
  // With every flow at its full rate.
  double ideal_time(const RankGroup& group) const {
    return group.step_count() / (group.flow_rate() * link_rate(group));
  }

  const SwitchGraph& graph;

 private:
  std::uint32_t link_count_;
  double usual_rate_ = 1;
  std::vector<double> rates_;
};

// Sums for a few of many indexes, which are read and cleared in the time that it took to add them.
class SparseSums {
 public:
  struct Entry {
    std::uint32_t index;
    double sum;
  };

  explicit SparseSums(std::size_t size) : sums_(size) {}

  // The amount is above 0.
  void add(std::uint32_t index, double amount) {
    if (sums_[index] == 0) used_.push_back(index);
    sums_[index] += amount;
  }
  std::vector<Entry> take();

 private:
  std::vector<double> sums_;
  std::vector<std::uint32_t> used_;
};

// Follows all flows to one destination together, so that an all-to-all costs a visit to each
// switch for each rank, and not a path for each pair.
class FlowCounter {
 public:
  FlowCounter(const Wires& wires, const ForwardingTables& forwarding);

  // Adds the flows of one step to `flows`, by wire. False if some are not delivered.
  bool count(const RankGroup& group, std::uint32_t step, SparseSums& flows);

 private:
  struct Visit {
    std::uint64_t walk = 0;  // the last that came here
    LinkId out = no_link;
    double flows = 0;
  };

  bool count_flood(const RankGroup& group, SparseSums& flows);
  void aim_at(EndpointIndex destination);
  bool send(SwitchId from, double count);
  void collect(SparseSums& flows);

  const Wires& wires_;
  const ForwardingTables& forwarding_;
  IdVector<SwitchId, Visit> visits_;
  std::vector<SwitchId> downstream_first_;
  std::span<const PortNumber> ports_;
  std::uint64_t walk_ = 0;
  std::uint64_t first_walk_ = 0;  // toward this destination
};

// What a pattern took for one group.
struct GroupTime {
  double seconds = 0;                    // infinite if a flow is not delivered
  std::vector<SparseSums::Entry> costs;  // wires that held it up; a greater sum is worse
};

using Groups = std::span<const RankGroup* const>;

// Those of one pattern, job by job.
std::vector<const RankGroup*> groups_with(const Demand& demand, Collective pattern);

// Calls visit(job, its groups).
template <class Visit>
void for_each_job(Groups groups, Visit visit) {
  while (!groups.empty()) {
    std::size_t count = 1;
    while (count < groups.size() && groups[count]->job == groups[0]->job) ++count;
    visit(groups[0]->job, groups.first(count));
    groups = groups.subspan(count);
  }
}

}  // namespace osmlash::verify
