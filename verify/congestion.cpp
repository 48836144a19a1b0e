#include "verify/congestion.h"

#include <algorithm>
#include <bit>

namespace osmlash::verify {
namespace {

constexpr double gbps_per_mbps = 1e-3;

}  // namespace

// All packets take each hop together. Nearly every entry that they read misses the cache, and this
// way the misses overlap.
std::span<const FlowRate> Congestion::rates_of(std::span<const HostFlow> flows) {
  rates_.assign(flows.size(), {});
  crossings_.clear();
  for (std::uint32_t i = 0; i < flows.size(); ++i) {
    const auto ports = forwarding_.toward(flows[i].destination->base_lid);
    packets_.push_back({ports.data(), i, flows[i].source->at, no_switch, no_port});
  }
  // Landmarks are set ever further apart, as in Brent's search for a cycle.
  for (std::size_t hop = 1; !packets_.empty(); ++hop) take_hop(flows, std::has_single_bit(hop));

  std::ranges::fill(flows_on_, 0);
  std::erase_if(crossings_, [&](const Crossing& one) { return rates_[one.flow].share == 0; });
  for (const Crossing& crossing : crossings_) ++flows_on_[crossing.link];
  for (const auto& [flow, link] : crossings_) {
    const double share = 1.0 / flows_on_[link];
    FlowRate& rate = rates_[flow];
    rate.share = std::min(rate.share, share * (wires_.rate(raw(link)) / wires_.usual_rate()));
    rate.gbps = std::min(rate.gbps, share * graph_.links[link].mbps * gbps_per_mbps);
  }
  return rates_;
}

void Congestion::take_hop(std::span<const HostFlow> flows, bool set_landmarks) {
  for (Packet& packet : packets_) packet.out = packet.ports[raw(packet.at)];
  std::size_t on_their_way = 0;
  for (Packet packet : packets_) {
    const auto [source, destination] = flows[packet.flow];
    if (packet.at == destination->at) {
      if (packet.out != destination->switch_port) continue;
      const double slower =
          std::min(wires_.rate_of(source->mbps), wires_.rate_of(destination->mbps));
      rates_[packet.flow] = {std::min(1.0, slower / wires_.usual_rate()),
                             std::min(source->mbps, destination->mbps) * gbps_per_mbps};
      continue;
    }
    const LinkId link = graph_.link_at(packet.at, packet.out);
    if (link == no_link || packet.at == packet.landmark) continue;
    crossings_.push_back({packet.flow, link});
    if (set_landmarks) packet.landmark = packet.at;
    packet.at = graph_.links[link].to;
    packets_[on_their_way++] = packet;
  }
  packets_.resize(on_their_way);
}

}  // namespace osmlash::verify
