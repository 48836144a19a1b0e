// A packet that does not circle meets each switch once, so whatever way it can take through old and
// new entries together is its way in some mix. One pass over both therefore covers all mixes.
#include "verify/update_checker.h"

#include <stdexcept>

#include "verify/credit_loop.h"
#include "verify/workers.h"

namespace osmlash {

using namespace verify;

namespace {

struct Hazards {
  std::optional<EntryAt> forwarding_loop;
  std::optional<EntryAt> stranded;
};

void keep_lowest(std::optional<EntryAt>& kept, std::optional<EntryAt> found) {
  if (found && (!kept || *found < *kept)) kept = found;
}

void require_well_formed(const SwitchGraph& graph, const Batch& batch) {
  std::optional<EntryAt> last;
  for (const EntryWrite& write : batch) {
    const EntryAt entry{write.lid, write.at};
    if (raw(write.at) >= graph.switches.size() || (last && entry <= *last)) {
      throw std::invalid_argument("a batch is out of order, or does not belong to this fabric");
    }
    last = entry;
  }
}

// Calls visit(write, position) for the writes to a block, which is sorted by LID.
template <class Visit>
void for_each_write(const Batch& batch, std::span<const Destination> block, Visit&& visit) {
  std::size_t at = 0;
  for (auto write = std::ranges::lower_bound(batch, block.front().lid, {}, &EntryWrite::lid);
       write != batch.end() && write->lid <= block.back().lid; ++write) {
    while (block[at].lid < write->lid) ++at;
    if (block[at].lid == write->lid) visit(*write, at);
  }
}

class UpdateCheck {
 public:
  UpdateCheck(const Subnet& subnet, std::span<const Batch> batches, unsigned threads)
      : subnet_(subnet),
        graph_(subnet.graph),
        batches_(batches),
        workers_(subnet, threads),
        nobody_(graph_.switches.size()) {
    std::vector<bool> written(std::size_t{UINT16_MAX} + 1);
    for (const Batch& batch : batches) {
      require_well_formed(graph_, batch);
      for (const EntryWrite& write : batch) written[raw(write.lid)] = true;
    }
    for (const Destination& to : subnet.destinations) {
      (written[raw(to.lid)] ? changed_ : unchanged_).push_back(to);
    }
    std::ranges::sort(changed_, {}, &Destination::lid);
    for (const SwitchId sw : graph_.switches.ids()) {
      const NodeId node = graph_.switches[sw].node;
      const auto& ports = subnet.lanes.fabric.nodes[node].ports;
      for (const PortNumber port : ports.ids()) {
        const auto peer = ports[port].peer;
        if (peer && peer->node == node) self_cabled_.emplace_back(sw, port);
      }
    }
  }

  UpdateVerdict run(const Proof* afterwards) {
    std::span<const std::uint64_t> proved;
    if (afterwards != nullptr) proved = afterwards->dependencies;
    DependencyGraph lasting(graph_, subnet_.channels, proved);
    const std::size_t lasting_blocks = block_count(unchanged_);
    std::vector<Hazards> hazards(lasting_blocks + block_count(changed_));
    if (afterwards == nullptr) {
      workers_.follow(subnet_.lanes.tables.multicast, unchanged_, lasting,
                      [&](Worker& worker, std::size_t number) {
                        hazards[number].forwarding_loop = find_forwarding_loop(worker.block);
                        worker.flow.send(worker.block, nobody_, lasting);
                      });
      for (const Destination& to : unchanged_) {
        keep_lowest(hazards[0].forwarding_loop,
                    find_self_loop(to.lid, first_column(to.lid).data()));
      }
    }

    for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
      DependencyGraph dependencies = lasting;
      workers_.share(block_count(changed_), changed_.size(), [&](Worker& worker, std::size_t n) {
        hazards[lasting_blocks + n] = load_mixes(worker.block, block_of(changed_, n), batch);
        worker.flow.send(worker.block, nobody_, dependencies);
      });
      UpdateVerdict verdict;
      verdict.unsafe_batch = batch;
      for (const Hazards& one : hazards) keep_lowest(verdict.forwarding_loop, one.forwarding_loop);
      if (verdict.forwarding_loop) return verdict;
      for (const Hazards& one : hazards) keep_lowest(verdict.stranded, one.stranded);
      if (verdict.stranded) return verdict;
      verdict.loop = find_credit_loop(dependencies, proved);
      if (!verdict.loop.empty()) return verdict;
    }
    return {};
  }

 private:
  std::span<const PortNumber> first_column(Lid lid) const {
    return subnet_.lanes.tables.forwarding.toward(lid);
  }

  Hazards load_mixes(RouteBlock& routes, std::span<const Destination> block,
                     std::size_t batch) const {
    const std::size_t count = graph_.switches.size();
    std::vector<PortNumber> ports(block.size() * count);
    std::vector<const PortNumber*> columns(block.size());
    for (std::size_t at = 0; at < block.size(); ++at) {
      columns[at] = &ports[at * count];
      std::ranges::copy(first_column(block[at].lid), &ports[at * count]);
    }
    const auto land = [&](const EntryWrite& write, std::size_t at) {
      ports[at * count + raw(write.at)] = write.port;
    };
    Hazards hazards;
    const auto find_self_loops = [&] {
      for (std::size_t at = 0; at < block.size(); ++at) {
        keep_lowest(hazards.forwarding_loop, find_self_loop(block[at].lid, columns[at]));
      }
    };
    for (const Batch& earlier : batches_.first(batch)) for_each_write(earlier, block, land);
    find_self_loops();
    routes.load(block, columns);
    const LidsBySwitch undelivered_before = routes.undelivered();

    for_each_write(batches_[batch], block, [&](const EntryWrite& write, std::size_t at) {
      routes.add_entry(write.at, at, write.port);
      land(write, at);
    });
    find_self_loops();
    LidsBySwitch undelivered = routes.undelivered();
    if (std::ranges::none_of(undelivered, &LidSet::any)) return hazards;
    keep_lowest(hazards.forwarding_loop, find_forwarding_loop(routes));
    for (const SwitchId sw : undelivered.ids()) {
      const LidSet stranded = undelivered[sw] - undelivered_before[sw];
      if (stranded.any()) keep_lowest(hazards.stranded, {{block[stranded.first()].lid, sw}});
    }
    return hazards;
  }

  // A cable from a switch to itself is no link, but a packet that takes it comes back.
  std::optional<EntryAt> find_self_loop(Lid lid, const PortNumber* column) const {
    for (const auto& [sw, port] : self_cabled_) {
      if (column[raw(sw)] == port) return {{lid, sw}};
    }
    return std::nullopt;
  }

  std::optional<EntryAt> find_forwarding_loop(const RouteBlock& routes) const {
    const LidsBySwitch circling = routes.circling();
    LidSet lids;
    for (const LidSet& here : circling) lids |= here;
    if (!lids.any()) return std::nullopt;
    const std::span<const Destination> block = routes.destinations();
    std::size_t at = lids.first();
    for (std::size_t other = at; other < block.size(); ++other) {
      if (lids.contains(other) && block[other].lid < block[at].lid) at = other;
    }
    SwitchId sw{};
    while (!circling[sw].contains(at)) sw = SwitchId{raw(sw) + 1};
    // That switch may only lead into the loop. After this many hops a packet is on it.
    for (std::size_t hops = 0; hops < circling.size(); ++hops) {
      const SwitchId from = sw;
      for (const LinkId link : graph_.links_from(from)) {
        if (!routes.used_links().contains(from, link) || !routes.over(link).contains(at)) continue;
        if (circling[graph_.links[link].to].contains(at)) sw = graph_.links[link].to;
      }
    }
    return {{block[at].lid, sw}};
  }

  const Subnet& subnet_;
  const SwitchGraph& graph_;
  std::span<const Batch> batches_;
  Workers workers_;
  const LidsBySwitch nobody_;
  std::vector<Destination> changed_;
  std::vector<Destination> unchanged_;
  std::vector<std::pair<SwitchId, PortNumber>> self_cabled_;
};

}  // namespace

UpdateVerdict check_update(const Fabric& fabric, const SwitchGraph& graph, const Tables& during,
                           std::span<const Batch> batches, const Traffic& traffic, unsigned threads,
                           const Proof* afterwards) {
  if (batches.empty()) return {};
  const Subnet subnet(fabric, graph, during, traffic);
  UpdateCheck update(subnet, batches, threads);
  // With the last batch's dependencies there from the start, a loop proves nothing.
  if (afterwards != nullptr && afterwards->traffic == traffic && update.run(afterwards).sound())
    return {};
  return update.run(nullptr);
}

}  // namespace osmlash
