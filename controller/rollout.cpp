#include "controller/rollout.h"

#include <algorithm>

#include "controller/wire.h"
#include "sl2vl/writes.h"

namespace osmlash {
namespace {

// The packets that one device needs for a step.
class DeviceWrites {
 public:
  DeviceWrites(const Subnet& subnet, const DeviceRecord& record, NodeId id,
               std::vector<Packet>& packets)
      : subnet_(subnet),
        id_(id),
        node_(subnet.seen.fabric.nodes[id]),
        facts_(subnet.devices[id]),
        device_(record.of(node_)),
        packets_(packets) {}

  bool knows_all_entries() const { return std::ranges::count(device_.is_known, false) == 0; }

  // A block that no traffic has met yet may hold anything, so it goes out with the first batch.
  void add_entries(std::span<const EntryWrite> writes) {
    const std::size_t live_blocks = subnet_.carries_traffic(id_) ? facts_.blocks_in_use : 0;
    for (std::uint32_t block = 0; block < facts_.blocks; ++block) {
      const auto is_here = [&] {
        return !writes.empty() && raw(writes.front().lid) / block_size == block;
      };
      if (!is_here() && (device_.is_known[block] || block < live_blocks)) continue;
      Block entries{};
      std::copy_n(&device_.entries[block * block_size], block_size, entries.begin());
      for (; is_here(); writes = writes.subspan(1))
        entries[raw(writes.front().lid) % block_size] = raw(writes.front().port);
      add_block(block, entries);
    }
  }

  void add_table(const ForwardingTables& tables) {
    const SwitchId sw = subnet_.seen.graph.switch_of[id_];
    for (std::uint32_t block = 0; block < facts_.blocks; ++block) {
      Block entries{};
      for (std::size_t i = 0, lid = block * block_size; i < block_size; ++i, ++lid)
        entries[i] = raw(lid < tables.lid_limit() ? tables.at(sw, static_cast<Lid>(lid)) : no_port);
      add_block(block, entries);
    }
  }

  // With -Q the tables are the operator's, who gets all that OpenSM would have sent.
  void add_lanes(const Plan& plan, const Sl2VlTables& tables, bool may_write_wide) {
    const auto wanted = [&](PortNumber in, PortNumber out) {
      return planned_sl2vl(tables, plan.graph, {id_, out}, in);
    };
    std::vector<PortNumber> ports = ports_with_tables(node_);
    for (const PortNumber port : ports) {
      if (port != PortNumber{0} || facts_.enhanced_port0) add_arbitration(plan, port);
      if (!node_.is_switch() && facts_.ports[port].maps_sls &&
          device_.sl2vl_at({}, port) != wanted({}, port))
        packets_.push_back({id_, port, Table::Sl2Vl, 0, block_of(wanted({}, port))});
    }
    if (!node_.is_switch() || !facts_.ports.front().maps_sls) return;
    std::erase(ports, PortNumber{0});
    const SwitchPorts traits{ports, facts_.enhanced_port0,
                             may_write_wide && facts_.takes_wide_writes,
                             plan.request.qos.has_value()};
    for (const Sl2VlWrite& write :
         sl2vl_writes(traits, wanted, std::bind_front(&DeviceTables::sl2vl_at, &device_))) {
      const std::uint32_t modifier =
          (write.in ? std::uint32_t{raw(*write.in)} << 8 : all_in_ports) |
          (write.out ? raw(*write.out) : all_out_ports);
      packets_.push_back({id_, {}, Table::Sl2Vl, modifier, block_of(write.table)});
    }
  }

  // The subnet manager rebuilds only the groups that it knows.
  void prune_foreign_groups(std::span<const MulticastTree> trees) {
    const SwitchId sw = subnet_.seen.graph.switch_of[id_];
    for (const auto& [modifier, block] : device_.foreign_multicast) {
      Block pruned = block;
      for_each_member(modifier, block, [&](Lid mlid, PortNumber port) {
        const bool is_cable = subnet_.seen.graph.link_at(sw, port) != no_link;
        if (is_cable && (trees.empty() || std::ranges::count(trees.front().ports[sw], port) == 0))
          remove_member(pruned, mlid, port);
      });
      if (pruned != block) packets_.push_back({id_, {}, Table::Multicast, modifier, pruned});
    }
  }

 private:
  void add_block(std::uint32_t block, const Block& entries) {
    const bool is_there =
        device_.is_known[block] &&
        std::equal(entries.begin(), entries.end(), &device_.entries[block * block_size]);
    if (!is_there) packets_.push_back({id_, {}, Table::Forwarding, block, entries});
  }

  void add_arbitration(const Plan& plan, PortNumber port) {
    const ArbitrationCapacity capacity = facts_.ports[port].arbitration;
    const Arbitration wanted = plan.lanes.arbitration(plan.fabric, {id_, port}, capacity);
    for (std::uint32_t block = 1; block <= arbitration_blocks; ++block) {
      const unsigned entries = arbitration_entries(capacity, block);
      const Block table = block_of(wanted, block, entries);
      const auto known = device_.arbitration.find(block << 16 | raw(port));
      if (entries == 0 || (known != device_.arbitration.end() && known->second == table)) continue;
      packets_.push_back(node_.is_switch()
                             ? Packet{id_, {}, Table::Arbitration, block << 16 | raw(port), table}
                             : Packet{id_, port, Table::Arbitration, block << 16, table});
    }
  }

  const Subnet& subnet_;
  NodeId id_;
  const Node& node_;
  const DeviceFacts& facts_;
  const DeviceTables& device_;
  std::vector<Packet>& packets_;
};

// Those of the LIDs' entries for which `goes(switch, port)` holds.
template <class Goes>
WriteEntries blanks(const Subnet& subnet, const DeviceRecord& record, std::span<const Lid> lids,
                    Goes goes) {
  WriteEntries step;
  for (const SwitchId sw : subnet.seen.graph.switches.ids()) {
    const auto& entries =
        record.of(subnet.seen.fabric.nodes[subnet.seen.graph.switches[sw].node]).entries;
    for (const Lid lid : lids) {
      if (raw(lid) < entries.size() && goes(sw, PortNumber{entries[raw(lid)]}))
        step.batch.push_back({sw, lid, no_port});
    }
  }
  return step;
}

}  // namespace

Rollout::Rollout(std::shared_ptr<const Plan> plan, Schedule steps, std::size_t afterword)
    : plan_(std::move(plan)),
      steps_(std::make_shared<Schedule>(std::move(steps))),
      afterword_(afterword) {}

Rollout::Rollout(const Subnet& subnet, const DeviceRecord& record, std::shared_ptr<const Plan> plan,
                 Schedule proved)
    : plan_(std::move(plan)) {
  std::size_t lids = 0;
  for (const DeviceFacts& facts : subnet.devices) lids = std::max(lids, facts.blocks * block_size);
  Schedule steps;
  WriteEntries stale = blanks(subnet, record, unused_lids(plan_->graph, lids),
                              [](SwitchId, PortNumber port) { return port != no_port; });
  if (!stale.batch.empty()) steps.emplace_back(std::move(stale));
  for (Step& step : proved) {
    if (std::holds_alternative<ActivateCables>(step)) steps.emplace_back(WriteEntries{});
    steps.push_back(std::move(step));
  }
  afterword_ = steps.size();
  steps.emplace_back(WriteTables{plan_->tables.forwarding.shared()});
  steps.emplace_back(WriteSl2Vl{plan_->tables.sl2vl});
  steps_ = std::make_shared<Schedule>(std::move(steps));
}

Rollout Rollout::closing_inactive_cables(const Subnet& subnet, const DeviceRecord& record,
                                         std::shared_ptr<const Plan> plan) {
  const SwitchGraph& graph = subnet.seen.graph;
  std::vector<Lid> lids;
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) lids.push_back(lid);
  const auto is_inactive = [&](SwitchId sw, PortNumber port) {
    const LinkId link = graph.link_at(sw, port);
    return link != no_link && !subnet.is_active(graph.links[link]);
  };
  return {std::move(plan), {blanks(subnet, record, lids, is_inactive)}, 1};
}

std::vector<Packet> Rollout::writes(const Subnet& subnet, const DeviceRecord& record,
                                    const std::set<Guid>& single_writes_only) {
  const auto& nodes = subnet.seen.fabric.nodes;
  const SwitchGraph& graph = subnet.seen.graph;
  std::vector<Packet> packets;
  const auto* entries = std::get_if<WriteEntries>(&step());
  IdVector<SwitchId, Batch> batch_of(graph.switches.size());
  if (entries != nullptr && next_node_ < nodes.size()) {
    for (const EntryWrite& write : entries->batch) batch_of[write.at].push_back(write);
  }
  const auto* lanes = record.manages_lanes() ? std::get_if<WriteSl2Vl>(&step()) : nullptr;
  for (; next_node_ < nodes.size() && packets.size() < limits::max_waiting_packets; ++next_node_) {
    const auto id = static_cast<NodeId>(next_node_);
    if (lanes == nullptr && !nodes[id].is_switch()) continue;
    DeviceWrites device(subnet, record, id, packets);
    if (lanes != nullptr) {
      device.add_lanes(*plan_, lanes->sl2vl, !single_writes_only.contains(nodes[id].guid));
    } else if (entries != nullptr) {
      device.add_entries(batch_of[graph.switch_of[id]]);
    } else if (const auto* tables = std::get_if<WriteTables>(&step())) {
      if (next_step_ < afterword_ || !device.knows_all_entries())
        device.add_table(tables->forwarding);
    } else if (const auto* multicast = std::get_if<WriteMulticast>(&step())) {
      device.prune_foreign_groups(multicast->trees);
    }
  }
  return packets;
}

void Rollout::finish_step() {
  ++next_step_;
  next_node_ = 0;
}

}  // namespace osmlash
