#include "engine/stored_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "fabric/io/topology.h"
#include "routing/matching.h"

namespace osmlash {
namespace {

using nlohmann::json;
using Bytes = std::vector<std::uint8_t>;

// Below this share of cables in common it is another fabric, and deserves a full routing.
constexpr double same_fabric_share = 0.9;

std::string signature() { return fmt::format("osmlash-routing {} ", stored_plan_version); }

// The first line of the file.
std::string header_for(std::string_view body) {
  boost::crc_32_type crc;
  crc.process_bytes(body.data(), body.size());
  return fmt::format("{}{:08x}\n", signature(), crc.checksum());
}

const Bytes& bytes_of(const json& body, const char* field, std::size_t size) {
  const Bytes& bytes = body.at(field).get_binary();
  if (bytes.size() != size) throw std::runtime_error(fmt::format("{} has the wrong size", field));
  return bytes;
}

void encode_layers(const Plan& plan, json& body) {
  Bytes forwarding;
  for (const Lid lid : IdRange<Lid>(0, plan.graph.lid_limit)) {
    std::ranges::transform(plan.tables.forwarding.toward(lid), std::back_inserter(forwarding),
                           raw<PortNumber>);
  }
  Bytes pair_layers;
  for (const SwitchId sw : plan.graph.switches.ids()) {
    std::ranges::copy(plan.layering.pair_layers.with(sw), std::back_inserter(pair_layers));
  }
  body["forwarding"] = json::binary(std::move(forwarding));
  body["pair_layers"] = json::binary(std::move(pair_layers));
  Bytes backbones;
  for (const Backbone& backbone : plan.layering.backbones) {
    std::ranges::copy(backbone.contains, std::back_inserter(backbones));
  }
  body["backbones"] = json::binary(std::move(backbones));
}

void decode_layers(const json& body, Plan& plan) {
  const SwitchGraph& graph = plan.graph;
  const std::size_t switches = graph.switches.size();
  Layering& layering = plan.layering;
  layering.shape = several_layers(plan.layer_count);
  plan.vl_count = plan.layer_count;

  auto port = bytes_of(body, "forwarding", switches * graph.lid_limit).begin();
  plan.tables.forwarding = ForwardingTables(graph);
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
    for (PortNumber& entry : plan.tables.forwarding.toward(lid)) entry = PortNumber{*port++};
  }
  auto layer = bytes_of(body, "pair_layers", switches * switches).begin();
  layering.pair_layers = PairLayers(switches, layering.shape);
  for (const SwitchId a : graph.switches.ids()) {
    for (const SwitchId b : graph.switches.ids()) {
      if (*layer >= plan.layer_count) throw std::runtime_error("a pair has no such layer");
      layering.pair_layers.set(a, b, *layer++);
    }
  }
  auto contained = bytes_of(body, "backbones", plan.layer_count * graph.links.size()).begin();
  layering.backbones.resize(plan.layer_count);
  for (Backbone& backbone : layering.backbones) {
    backbone.contains.assign(contained, contained + std::ssize(graph.links));
    contained += std::ssize(graph.links);
  }
}

// Names are anybody's text, and of no use here.
Fabric nameless(Fabric fabric) {
  for (Node& node : fabric.nodes) node.name = "node";
  return fabric;
}

}  // namespace

std::string encode_plan(const Plan& plan, const PlanRequest& request) {
  json body{{"max_vls", request.max_vls},
            {"clients", static_cast<unsigned>(request.clients)},
            {"topology", format_topology(nameless(plan.fabric))},
            {"layers", plan.layer_count},
            {"first_budget", plan.wear.first_budget},
            {"first_stretch", plan.wear.first_stretch},
            {"placed_entries", plan.wear.placed_entries}};
  if (plan.layer_count > 1) encode_layers(plan, body);
  std::string packed;
  json::to_cbor(body, packed);
  return header_for(packed) + packed;
}

StoredPlan decode_plan(std::string_view bytes) {
  if (!bytes.starts_with(signature())) {
    throw std::runtime_error(
        fmt::format("it is no stored routing of version {}", stored_plan_version));
  }
  // The parser recurses, so it must never see damaged bytes.
  const std::string_view packed = bytes.substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(header_for(packed))) throw std::runtime_error("its checksum is wrong");

  const json body = json::from_cbor(packed);
  StoredPlan stored{
      std::make_unique<Plan>(parse_topology(body.at("topology").get<std::string>(), "topology")),
      body.at("max_vls"), static_cast<Clients>(body.at("clients").get<unsigned>())};
  Plan& plan = *stored.plan;
  plan.layer_count = body.at("layers");
  if (plan.layer_count < 1 || plan.layer_count > limits::max_layers) {
    throw std::runtime_error("the number of layers is out of range");
  }
  plan.wear = {body.at("first_budget"), body.at("first_stretch"), body.at("placed_entries")};
  if (plan.layer_count > 1) decode_layers(body, plan);
  return stored;
}

bool resume_plan(Plan& plan, const PlanRequest& request, const StoredPlan& stored) {
  const Matching match(plan.graph, stored.plan->graph);
  const std::size_t common = plan.graph.links.size() - match.new_links;
  const std::size_t all = common + match.new_links + match.lost_links;
  const bool applies = stored.max_vls == request.max_vls && stored.clients == request.clients &&
                       stored.plan->wear.first_budget == vl_budget(plan.graph, request) &&
                       static_cast<double>(common) >= same_fabric_share * static_cast<double>(all);
  if (applies && stored.plan->layer_count > 1) {
    complete_plan(plan, request, stored.plan.get());
    return plan.repaired;
  }
  // Faults may have taken a fabric past the point where a full routing would start to use SLs.
  PlanRequest resumed = request;
  if (applies && match.same_cabling()) resumed.clients = Clients::AnySl;
  complete_plan(plan, resumed, nullptr);
  return false;
}

}  // namespace osmlash
