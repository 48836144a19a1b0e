#include "engine/stored_baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "fabric/io/topology.h"
#include "routing/repair/matching.h"

namespace osmlash {
namespace {

using nlohmann::json;
using Bytes = std::vector<std::uint8_t>;

// Below this share of cables in common it is another fabric, and deserves a full routing.
constexpr double same_fabric_share = 0.9;

std::string signature() { return fmt::format("osmlash-routing {} ", stored_version); }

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

void encode_layers(const SwitchGraph& graph, const Routing& routing, json& body) {
  Bytes forwarding;
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
    std::ranges::transform(routing.forwarding.toward(lid), std::back_inserter(forwarding),
                           raw<PortNumber>);
  }
  Bytes pair_layers;
  for (const SwitchId sw : graph.switches.ids()) {
    std::ranges::copy(routing.layering.pair_layers.with(sw), std::back_inserter(pair_layers));
  }
  body["forwarding"] = json::binary(std::move(forwarding));
  body["pair_layers"] = json::binary(std::move(pair_layers));
  Bytes trees;
  for (const EscapeTree& tree : routing.layering.escape_trees) {
    std::ranges::copy(tree.contains, std::back_inserter(trees));
  }
  body["backbones"] = json::binary(std::move(trees));
}

Routing decode_layers(const json& body, const SwitchGraph& graph, unsigned layers) {
  Routing routing;
  const std::size_t switches = graph.switches.size();
  Layering& layering = routing.layering;
  layering.scheme = LayerScheme::with_entry_vl(layers);

  auto port = bytes_of(body, "forwarding", switches * graph.lid_limit).begin();
  routing.forwarding = ForwardingTables(graph);
  for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
    for (PortNumber& entry : routing.forwarding.toward(lid)) entry = PortNumber{*port++};
  }
  auto layer = bytes_of(body, "pair_layers", switches * switches).begin();
  layering.pair_layers = PairLayers(switches, layering.scheme);
  for (const SwitchId a : graph.switches.ids()) {
    for (const SwitchId b : graph.switches.ids()) {
      if (*layer >= layers) throw std::runtime_error("a pair has no such layer");
      layering.pair_layers.set(a, b, *layer++);
    }
  }
  auto contained = bytes_of(body, "backbones", layers * graph.links.size()).begin();
  layering.escape_trees.resize(layers);
  for (EscapeTree& tree : layering.escape_trees) {
    tree.contains.assign(contained, contained + std::ssize(graph.links));
    contained += std::ssize(graph.links);
  }
  return routing;
}

// Names are anybody's text, and of no use here.
Fabric nameless(Fabric fabric) {
  for (Node& node : fabric.nodes) node.name = "node";
  return fabric;
}

}  // namespace

std::string encode_baseline(const Baseline& baseline) {
  const unsigned layers = baseline.routing.layering.scheme.count;
  json body{{"max_vls", baseline.origin.max_vls},
            {"clients", static_cast<unsigned>(baseline.origin.clients)},
            {"topology", format_topology(nameless(baseline.fabric))},
            {"layers", layers},
            {"first_budget", baseline.origin.vl_budget},
            {"first_stretch", baseline.origin.stretch},
            {"placed_entries", baseline.placed_entries}};
  if (layers > 1) encode_layers(baseline.graph, baseline.routing, body);
  std::string packed;
  json::to_cbor(body, packed);
  return header_for(packed) + packed;
}

Baseline decode_baseline(std::string_view bytes) {
  if (!bytes.starts_with(signature())) {
    throw std::runtime_error(fmt::format("it is no stored routing of version {}", stored_version));
  }
  // The parser recurses, so it must never see damaged bytes.
  const std::string_view packed = bytes.substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(header_for(packed))) throw std::runtime_error("its checksum is wrong");

  const json body = json::from_cbor(packed);
  const Fabric fabric = parse_topology(body.at("topology").get<std::string>(), "topology");
  const unsigned layers = body.at("layers");
  if (layers < 1 || layers > limits::max_layers) {
    throw std::runtime_error("the number of layers is out of range");
  }
  Baseline baseline{fabric,
                    SwitchGraph(fabric),
                    {},
                    {body.at("max_vls"), static_cast<Clients>(body.at("clients").get<unsigned>()),
                     body.at("first_budget"), body.at("first_stretch")},
                    body.at("placed_entries")};
  if (layers > 1) baseline.routing = decode_layers(body, baseline.graph, layers);
  return baseline;
}

bool can_resume(const Baseline& stored, const SwitchGraph& graph, const PlanRequest& request) {
  const Matching match(graph, stored.graph);
  const std::size_t common = graph.links.size() - match.new_links;
  const std::size_t all = common + match.new_links + match.lost_links;
  // Auto was once the default, and a site that chose nothing keeps what it has.
  return stored.routing.layering.scheme.count > 1 && stored.origin.max_vls == request.max_vls &&
         stored.origin.clients == request.clients.value_or(Clients::Auto) &&
         stored.origin.vl_budget == VlBudget(graph, request).count &&
         static_cast<double>(common) >= same_fabric_share * static_cast<double>(all);
}

}  // namespace osmlash
