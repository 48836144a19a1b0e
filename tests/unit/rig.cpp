#include "tests/unit/rig.h"

#include <stdexcept>

#include "controller/wire.h"
#include "fabric/io/places.h"

namespace osmlash {

void Rig::start(SweepCause cause) {
  controller = Controller(solver);
  sweep(cause);
}

void Rig::fail_over(CacheFolder other) {
  folder = std::move(other);
  manager = Guid{3 - raw(manager)};
  start(SweepCause::Takeover);
}

void Rig::sweep(SweepCause cause) {
  const Subnet subnet = discover();
  Sweep event{cause,
              subnet,
              request,
              limits::default_flap_hold,
              {"drain", folder.drains, ""},
              {"jobs", jobs, ""},
              controller.last_ticket()};
  if (cause <= SweepCause::Takeover && !folder.state.empty())
    event.stored = std::make_shared<const StateDocument>(decode_state(folder.state));
  event.now = now;
  Actions::Wish wish = note(controller.handle(std::move(event)));
  const IsActive is_active = [&](Place at) { return devices_[at.node].active.contains(at.port); };
  for (Acknowledgement done{.now = now};;) {
    Actions actions = controller.handle(done);
    wish = std::max(wish, note(actions));
    if (actions.work == Actions::Work::None) break;
    exchange(subnet, actions.packets);
    done = {std::move(actions.packets), {}, now};
    if (actions.work != Actions::Work::ActivatePorts) continue;
    activate(subnet.seen.fabric);
    done.is_active = is_active;
  }
  if (cause <= SweepCause::Fault) activate(subnet.seen.fabric);
  wish = std::max(wish, note(controller.handle(SweepEnded{true, is_active})));
  controller.handle(OutcomeReported{});
  follow(wish);
}

void Rig::follow(Actions::Wish wish) {
  if (++sweeps_in_a_row_ > 10) throw std::logic_error("the sweeps do not end");
  if (wish == Actions::Wish::HeavySweep) sweep();
  if (wish == Actions::Wish::Reroute) sweep(SweepCause::Job);
  if (auto search = std::exchange(search_, {})) {
    search->routes = std::make_shared<JobRoutes>(search_job_routes(*search->plan, search->jobs));
    follow(note(controller.handle(std::move(*search))));
  }
  --sweeps_in_a_row_;
}

void Rig::tick(Tick event) {
  event.now = now;
  follow(note(controller.handle(event)));
}

void Rig::set_jobs(const std::string& text) {
  jobs = text;
  tick({.jobs_file = WatchedFile::Content{"jobs", jobs, ""}});
}

OrderedJson Rig::command(const std::string& name, const std::vector<std::string>& places,
                         bool force) {
  Actions::Wish wish{};
  const CommandAccess access{
      [&](const auto& call) { wish = std::max(wish, note(call(controller))); },
      [&](const std::string&) {
        return WatchedFile::Content{"drain", folder.drains, ""};
      },
      "", true};
  const auto ask = [&](const std::string& command, const std::vector<std::string>& about) {
    const OrderedJson question{{"command", command}, {"places", about}, {"force", force}};
    return OrderedJson::parse(answer_command(access, question.dump()));
  };
  OrderedJson answer = ask(name, places);
  if (name != "rebalance" && (!answer.contains("refusals") || !answer.at("refusals").empty()))
    return answer;
  if (answer.contains("text")) {
    const auto bytes = answer.at("text").get<std::vector<std::uint8_t>>();
    folder.drains.assign(bytes.begin(), bytes.end());
  }
  if (!answer.value("idle", OrderedJson()).empty()) ask("release", answer.at("idle"));
  ask("sweep", {});
  follow(wish);
  answer["problems"] = ask("outcome", {}).at("problems");
  return answer;
}

Actions::Wish Rig::note(const Actions& actions) {
  for (const Notice& notice : actions.log) log.push_back(notice.text);
  if (actions.store) folder.state = encode(*actions.store);
  if (actions.search) search_ = actions.search;
  return actions.wish;
}

void Rig::unplug(const std::string& place) {
  const PortRef at = find_place(whole, place);
  unplugged.insert(at);
  if (at.port == PortNumber{0}) devices_.erase(whole.nodes[at.node].guid);
  for (const PortNumber port : whole.nodes[at.node].ports.ids()) {
    const auto peer = whole.port({at.node, port}).peer;
    if (!peer || !touches(whole, {at.node, port}, at)) continue;
    devices_[whole.nodes[at.node].guid].active.erase(port);
    devices_[whole.nodes[peer->node].guid].active.erase(peer->port);
  }
}

void Rig::plug(const std::string& place) { unplugged.erase(find_place(whole, place)); }

RoutedFabric Rig::in_sight() const {
  Fabric left = whole;
  for (const PortRef at : unplugged) {
    for (const PortNumber port : whole.nodes[at.node].ports.ids()) {
      if (at.port == PortNumber{0} || port == at.port) left.disconnect({at.node, port});
    }
  }
  Fabric seen;
  IdVector<NodeId, NodeId> id_of(left.nodes.size());
  for (const NodeId id : left.nodes.ids()) {
    id_of[id] = static_cast<NodeId>(seen.nodes.size());
    const auto is_cabled = [](const Port& port) { return port.peer.has_value(); };
    if (std::ranges::any_of(left.nodes[id].ports, is_cabled)) seen.nodes.push_back(left.nodes[id]);
  }
  for (Node& node : seen.nodes) {
    for (Port& port : node.ports) {
      if (port.peer) port.peer->node = id_of[port.peer->node];
    }
  }
  return RoutedFabric(std::move(seen));
}

Subnet Rig::discover() {
  Subnet subnet{in_sight(), {}, {}, manager};
  const auto blocks = static_cast<std::uint16_t>(SwitchGraph(whole).lid_limit / block_size + 1);
  for (const Node& node : subnet.seen.fabric.nodes) {
    DeviceFacts& facts = subnet.devices.emplace_back();
    for (const PortNumber port : node.ports.ids()) {
      const bool is_active = devices_[node.guid].active.contains(port);
      facts.ports.push_back({is_active, is_active, true});
    }
    if (!node.is_switch()) continue;
    facts.blocks = facts.blocks_in_use = blocks;
    facts.multicast_blocks = 1;
  }
  return subnet;
}

void Rig::exchange(const Subnet& subnet, std::vector<Packet>& packets) {
  for (Packet& packet : packets) {
    const Node& node = subnet.seen.fabric.nodes[packet.node];
    packet.fate = fate_of ? fate_of(node, packet) : Fate::Taken;
    if (packet.fate != Fate::Taken) continue;
    Block power_on{};
    if (packet.table == Table::Forwarding) power_on.fill(raw(no_port));
    Block& block = devices_[node.guid]
                       .blocks.try_emplace({packet.table, packet.modifier}, power_on)
                       .first->second;
    packet.answer = block = packet.written.value_or(block);
    if (!packet.written || packet.table != Table::Forwarding) continue;
    writes.push_back(packet);
    if (after_each_write) after_each_write();
  }
}

void Rig::activate(const Fabric& seen) {
  for (const Node& node : seen.nodes) {
    for (const PortNumber port : node.ports.ids()) {
      if (node.ports[port].peer) devices_[node.guid].active.insert(port);
    }
  }
}

RoutedFabric Rig::tables() const {
  RoutedFabric routed = in_sight();
  routed.tables.forwarding = ForwardingTables(routed.graph);
  for (const SwitchId sw : routed.graph.switches.ids()) {
    const auto& blocks = devices_.at(routed.graph.switches[sw].guid).blocks;
    for (const Endpoint& end : routed.graph.endpoints) {
      const auto block = blocks.find({Table::Forwarding, raw(end.base_lid) / block_size});
      if (block != blocks.end())
        routed.tables.forwarding.at(sw, end.base_lid) =
            PortNumber{block->second[raw(end.base_lid) % block_size]};
    }
  }
  return routed;
}

bool Rig::carries_hosts(const std::string& place) const {
  const RoutedFabric routed = tables();
  const SwitchGraph& graph = routed.graph;
  const PortRef at = find_place(routed.fabric, place);
  for (const Endpoint& to : graph.endpoints) {
    for (SwitchId sw : graph.switches.ids()) {
      if (!to.is_host() || graph.switches[sw].host_count == 0) continue;
      while (sw != to.at) {
        const Link& link =
            graph.links.at(raw(graph.link_at(sw, routed.tables.forwarding.at(sw, to.base_lid))));
        if (touches(routed.fabric, {graph.switches[sw].node, link.from_port}, at)) return true;
        sw = link.to;
      }
    }
  }
  return false;
}

bool Rig::has_logged(std::string_view text) const {
  return std::ranges::any_of(
      log, [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

}  // namespace osmlash
