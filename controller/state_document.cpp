#include "controller/state_document.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "engine/stored_baseline.h"
#include "engine/stored_fabric.h"

namespace osmlash {
namespace {

using Stored = nlohmann::json;

Stored encode_port(PortRef at) { return Stored::array({at.node, at.port}); }

template <class Ports>
Stored encode_ports(const Ports& ports) {
  Stored list = Stored::array();
  for (const PortRef at : ports) list.push_back(encode_port(at));
  return list;
}

// Texts are anybody's bytes, not always UTF-8.
Stored encode_text(const std::string& text) { return Stored::binary({text.begin(), text.end()}); }

std::string decode_text(const Stored& text) {
  return {text.get_binary().begin(), text.get_binary().end()};
}

PortRef decode_port(const Fabric& known, const Stored& port) {
  const PortRef at{port.at(0), port.at(1)};
  if (raw(at.port) < known.nodes.at(raw(at.node)).ports.size()) return at;
  throw std::runtime_error("it names a port that does not exist");
}

std::set<PortRef> decode_ports(const Fabric& known, const Stored& list) {
  std::set<PortRef> ports;
  for (const Stored& port : list) ports.insert(decode_port(known, port));
  return ports;
}

}  // namespace

bool shares_a_switch(const StateDocument& document, std::span<const Guid> switches) {
  return std::ranges::any_of(
      switches, [&](Guid sw) { return document.maintenance.inventory.find(sw, {}).has_value(); });
}

std::string encode(const StateDocument& document) {
  const MaintenanceState& state = document.maintenance;
  Stored subnet{{"generation", document.generation},
                {"author", document.author},
                {"had_jobs", document.had_jobs},
                {"missing", encode_ports(state.inventory.missing())},
                {"released", encode_ports(state.inventory.released())},
                {"found_idle", encode_ports(state.found_idle)},
                {"avoided", encode_ports(state.avoided)},
                {"drain_file", encode_text(state.drain_file)}};
  subnet["nodes"] = encode_fabric(state.inventory.known());
  for (const auto& [entry, at] : state.drained)
    subnet["drains"].push_back(Stored::array({encode_port(at), encode_text(entry)}));
  for (const auto& [at, record] : state.damper.records) {
    subnet["flaps"].push_back(Stored::array(
        {encode_port(at), record.failures, record.length.count(),
         record.until.time_since_epoch().count(), record.is_up, record.has_just_failed}));
  }
  for (const auto& [at, record] : state.error_damper.records) {
    subnet["erring"].push_back(
        Stored::array({encode_port(at), record.holds, record.turn,
                       record.until.time_since_epoch().count(), record.is_held}));
  }
  return encode_baseline(*document.baseline, std::move(subnet));
}

StateDocument decode_state(std::string_view bytes) {
  Stored subnet;
  Baseline baseline = decode_baseline(bytes, subnet);
  StateDocument document;
  MaintenanceState& state = document.maintenance;
  Fabric known = subnet.is_null() ? *baseline.fabric : decode_fabric(subnet.at("nodes"));
  if (has_routes(baseline))
    document.baseline = std::make_shared<const Baseline>(std::move(baseline));
  if (subnet.is_null()) {
    state.inventory = Inventory(std::move(known));
    return document;
  }
  document.generation = subnet.at("generation");
  document.author = subnet.at("author");
  document.had_jobs = subnet.at("had_jobs");
  state.drain_file = decode_text(subnet.at("drain_file"));
  state.found_idle = decode_ports(known, subnet.at("found_idle"));
  for (const Stored& port : subnet.at("avoided")) state.avoided.push_back(decode_port(known, port));
  for (const Stored& drain : subnet["drains"])
    state.drained.emplace(decode_text(drain.at(1)), decode_port(known, drain.at(0)));
  for (const Stored& flap : subnet["flaps"]) {
    state.damper.records[decode_port(known, flap.at(0))] = {
        flap.at(1), std::chrono::seconds(flap.at(2).get<std::int64_t>()),
        WallTime(WallTime::duration(flap.at(3).get<std::int64_t>())), flap.at(4), flap.at(5)};
  }
  for (const Stored& hold : subnet["erring"]) {
    state.error_damper.records[decode_port(known, hold.at(0))] = {
        hold.at(1), hold.at(2), WallTime(WallTime::duration(hold.at(3).get<std::int64_t>())),
        hold.at(4)};
  }
  std::set<PortRef> missing = decode_ports(known, subnet.at("missing"));
  std::set<PortRef> released = decode_ports(known, subnet.at("released"));
  state.inventory = Inventory(std::move(known), std::move(missing), std::move(released));
  return document;
}

}  // namespace osmlash
