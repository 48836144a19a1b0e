// The rate of each flow in a set that runs at once.
#pragma once

#include <span>
#include <vector>

#include "verify/bandwidth.h"
#include "verify/completion_wires.h"

namespace osmlash::verify {

struct HostFlow {
  const Endpoint* source;
  const Endpoint* destination;
};

// Scratch space for one thread, to be used for one set of flows after another.
class Congestion {
 public:
  Congestion(const SwitchGraph& graph, const ForwardingTables& forwarding)
      : graph_(graph), wires_(graph), forwarding_(forwarding), flows_on_(graph.links.size()) {}

  // One for each flow, valid until the next call.
  std::span<const FlowRate> rates_of(std::span<const HostFlow> flows);

 private:
  // A flow on its way.
  struct Packet {
    const PortNumber* ports;  // of every switch, toward its destination
    std::uint32_t flow;
    SwitchId at;
    SwitchId landmark;  // passed earlier; a packet that comes back to it is in a forwarding loop
    PortNumber out;
  };
  struct Crossing {
    std::uint32_t flow;
    LinkId link;
  };

  void take_hop(std::span<const HostFlow> flows, bool set_landmarks);

  const SwitchGraph& graph_;
  Wires wires_;
  const ForwardingTables& forwarding_;
  std::vector<Packet> packets_;
  std::vector<Crossing> crossings_;
  std::vector<FlowRate> rates_;
  IdVector<LinkId, std::uint32_t> flows_on_;
};

}  // namespace osmlash::verify
