#include "engine/stored_baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "engine/stored_fabric.h"
#include "fabric/io/topology.h"
#include "routing/schedule/entries.h"

namespace osmlash {
namespace {

using nlohmann::json;
using Bytes = std::vector<std::uint8_t>;

constexpr std::string_view signature = "osmlash-routing";
constexpr unsigned stored_version = 3;

// The first line. Version 1 gives no sizes, and has its tables inside the CBOR.
struct Header {
  explicit Header(std::string_view start) {
    length = start.substr(0, max_stored_header_bytes).find('\n') + 1;
    std::istringstream words{std::string(start.substr(0, length))};
    std::string word;
    words >> word >> version >> std::hex >> checksum >> std::dec;
    if (version > 1) words >> cbor_bytes >> table_bytes;
    if (!words || version > stored_version || line() != start.substr(0, length)) {
      throw std::runtime_error(
          fmt::format("it is no stored routing of version 1 to {}", stored_version));
    }
  }
  Header(std::size_t cbor, std::size_t tables) : cbor_bytes(cbor), table_bytes(tables) {}

  std::string line() const {
    if (version <= 1) return fmt::format("{} 1 {:08x}\n", signature, checksum);
    return fmt::format("{} {} {:08x} {} {}\n", signature, version, checksum, cbor_bytes,
                       table_bytes);
  }

  unsigned version = stored_version;
  std::uint32_t checksum = 0;
  std::size_t cbor_bytes = 0;
  std::size_t table_bytes = 0;
  std::size_t length = 0;
};

std::uint32_t checksum_of(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

void require_size(const char* field, std::size_t size, std::size_t expected) {
  if (size != expected) throw std::runtime_error(fmt::format("{} has the wrong size", field));
}

const Bytes& bytes_of(const json& body, const char* field, std::size_t size) {
  const Bytes& bytes = body.at(field).get_binary();
  require_size(field, bytes.size(), size);
  return bytes;
}

void encode_layering(const SwitchGraph& graph, const Layering& layering, json& body) {
  Bytes pair_layers;
  for (const SwitchId sw :
       IdRange<SwitchId>(0, layering.scheme.count > 1 ? graph.switches.size() : 0)) {
    std::ranges::copy(layering.pair_layers.with(sw), std::back_inserter(pair_layers));
  }
  Bytes trees;
  for (const EscapeTree& tree : layering.escape_trees) {
    std::ranges::copy(tree.contains, std::back_inserter(trees));
  }
  body["layers"] = layering.scheme.count;
  body["entry_vl"] = layering.scheme.has_entry_vl();
  body["pair_layers"] = json::binary(std::move(pair_layers));
  body["backbones"] = json::binary(std::move(trees));
}

Layering decode_layering(const json& body, const SwitchGraph& graph) {
  const unsigned layers = body.at("layers");
  if (layers < 1 || layers > limits::max_layers) {
    throw std::runtime_error("the number of layers is out of range");
  }
  const LayerScheme scheme = layers > 1 || body.at("entry_vl").get<bool>()
                                 ? LayerScheme::with_entry_vl(layers)
                                 : LayerScheme::one_vl();
  Layering layering{scheme, PairLayers(graph.switches.size(), scheme),
                    std::vector<EscapeTree>(layers)};
  const IdRange<SwitchId> paired(0, layers > 1 ? graph.switches.size() : 0);
  auto layer = bytes_of(body, "pair_layers", paired.size() * paired.size()).begin();
  for (const SwitchId a : paired) {
    for (const SwitchId b : paired) {
      if (*layer >= layers) throw std::runtime_error("a pair has no such layer");
      layering.pair_layers.set(a, b, *layer++);
    }
  }
  auto contained = bytes_of(body, "backbones", layers * graph.links.size()).begin();
  for (EscapeTree& tree : layering.escape_trees) {
    tree.contains.assign(contained, contained + std::ssize(graph.links));
    contained += std::ssize(graph.links);
  }
  return layering;
}

ForwardingTables decode_tables(const SwitchGraph& graph, const void* bytes, std::size_t size) {
  require_size("forwarding", size, graph.switches.size() * graph.lid_limit);
  ForwardingTables tables(graph);
  std::memcpy(tables.toward(Lid{0}).data(), bytes, size);
  return tables;
}

// Clients are 2 for path-sl, and less for any-sl.
Baseline without_routes(Fabric fabric, const json& body) {
  SwitchGraph graph(fabric);
  return {{std::move(graph), {}},
          std::make_shared<const Fabric>(std::move(fabric)),
          {body.at("max_vls"), body.at("clients") == 2 ? Clients::PathSl : Clients::AnySl,
           body.at("first_budget"), body.at("first_stretch")}};
}

Baseline migrate_version_1(const json& body) {
  Baseline baseline =
      without_routes(parse_topology(body.at("topology").get<std::string>(), "topology"), body);
  if (body.at("layers") == 1) return baseline;
  const Bytes& entries = body.at("forwarding").get_binary();
  Routing& routing = baseline.routing;
  routing.forwarding = decode_tables(baseline.graph, entries.data(), entries.size());
  routing.layering = decode_layering(body, baseline.graph);
  routing.stretch = baseline.origin.stretch;
  const Network network(baseline.graph);
  auto order = topological_order(network, routing.layering.scheme,
                                 dependencies_of(network, routing.layering, routing.forwarding));
  if (!order) throw std::runtime_error("its tables have a credit loop");
  routing.order = std::move(*order);
  return baseline;
}

Baseline decode_with_tables(const json& body, std::string_view tables) {
  Baseline baseline = without_routes(decode_fabric(body.at("nodes")), body);
  const SwitchGraph& graph = baseline.graph;
  baseline.routing = {decode_tables(graph, tables.data(), tables.size()),
                      decode_layering(body, graph),
                      {},
                      body.at("stretch"),
                      body.at("fat_tree"),
                      body.at("latecomers")};
  Routing& routing = baseline.routing;
  for (const json& ranks : body.at("order")) {
    require_size("order", ranks.size(), graph.links.size());
    ranks.get_to<std::vector<std::int64_t>>(routing.order.emplace_back());
  }
  require_size("order", routing.order.size(), routing.layering.scheme.count);
  for (const std::uint32_t late : routing.added_endpoints) {
    if (late >= graph.endpoints.size())
      throw std::runtime_error("an added endpoint does not exist");
  }
  baseline.origin.adopted = body.at("adopted");
  baseline.added_hosts = body.at("added_hosts");
  baseline.added_links = body.at("added_links");
  for (const json& port : body.value("ranks", json::array()))
    baseline.ranks.push_back({port.at(0), port.at(1)});
  return baseline;
}

}  // namespace

void require_stored_size(std::string_view start, std::uintmax_t size) {
  const Header header(start);
  if (header.version > 1 && (header.cbor_bytes > size || header.table_bytes > size ||
                             size != header.length + header.cbor_bytes + header.table_bytes)) {
    throw std::runtime_error("its size is not the one that its first line gives");
  }
}

std::string encode_baseline(const Baseline& baseline, json subnet) {
  const Routing& routing = baseline.routing;
  json body{
      {"max_vls", baseline.origin.max_vls},        {"clients", raw(baseline.origin.clients) + 1},
      {"first_budget", baseline.origin.vl_budget}, {"first_stretch", baseline.origin.stretch},
      {"adopted", baseline.origin.adopted},        {"added_hosts", baseline.added_hosts},
      {"added_links", baseline.added_links},       {"stretch", routing.stretch},
      {"fat_tree", routing.is_fat_tree},           {"latecomers", routing.added_endpoints}};
  body["subnet"] = std::move(subnet);
  for (const PortRef at : baseline.ranks) body["ranks"].push_back(json::array({at.node, at.port}));
  body["nodes"] = encode_fabric(*baseline.fabric);
  for (const std::vector<std::int64_t>& ranks : routing.order) body["order"].push_back(ranks);
  encode_layering(baseline.graph, routing.layering, body);
  std::string cbor;
  json::to_cbor(body, cbor);

  Header header(cbor.size(), baseline.graph.switches.size() * baseline.graph.lid_limit);
  std::string bytes = header.line();
  const std::size_t length = bytes.size();
  bytes.reserve(length + header.cbor_bytes + header.table_bytes);
  bytes += cbor;
  bytes.append(reinterpret_cast<const char*>(routing.forwarding.toward(Lid{0}).data()),
               header.table_bytes);
  header.checksum = checksum_of(std::string_view(bytes).substr(length));
  bytes.replace(0, length, header.line());
  return bytes;
}

Baseline decode_baseline(std::string_view bytes, json& subnet) {
  require_stored_size(bytes, bytes.size());
  const Header header(bytes);
  bytes.remove_prefix(header.length);
  // The parser recurses, so it must never see damaged bytes.
  if (checksum_of(bytes) != header.checksum) throw std::runtime_error("its checksum is wrong");
  if (header.version == 1) return migrate_version_1(json::from_cbor(bytes));
  json body = json::from_cbor(bytes.substr(0, header.cbor_bytes));
  subnet = std::move(body["subnet"]);
  return decode_with_tables(body, bytes.substr(header.cbor_bytes));
}

}  // namespace osmlash
