#include "sl2vl/lane_map.h"

#include <algorithm>
#include <bit>
#include <set>

namespace osmlash {
namespace {

const IdRange<Sl> all_sls(0, sl_count);

// In units of 64 bytes: one packet of the largest MTU for each VL in turn.
constexpr std::uint8_t even_weight = 64;
// For a VL that carries traffic and that the operator gave no weight.
constexpr std::uint8_t token_weight = 1;

bool has(SlSet set, Sl sl) { return (set >> raw(sl) & 1) != 0; }

// What OpenSM does to a VL that the link does not operate.
Vl fold(Vl vl, unsigned data_vls) {
  return vl == drop_vl ? vl : static_cast<Vl>(raw(vl) & (std::bit_ceil(data_vls) - 1));
}

Sl2Vl fold(Sl2Vl table, unsigned data_vls) {
  for (const Sl sl : all_sls) table.set(sl, fold(table[sl], data_vls));
  return table;
}

bool leads_to_switch(const Fabric& fabric, PortRef port) {
  const auto peer = fabric.port(port).peer;
  return peer && peer->node != port.node && fabric.nodes[port.node].is_switch() &&
         fabric.nodes[peer->node].is_switch();
}

std::vector<std::string> options_set_in(const PortQos& settings) {
  std::vector names{settings.sl2vl_option, settings.high_option, settings.low_option};
  std::erase(names, "");
  return names;
}

using Weights = std::array<unsigned, 16>;

Weights weights_of(const std::vector<ArbitrationEntry>& entries) {
  Weights weights{};
  for (const ArbitrationEntry& entry : entries) weights.at(raw(entry.vl)) += entry.weight;
  return weights;
}

std::vector<ArbitrationEntry> entries_of(const Weights& weights, unsigned capacity) {
  const unsigned heaviest = std::max(255U, std::ranges::max(weights));
  std::vector<ArbitrationEntry> entries;
  for (const Vl vl : IdRange<Vl>(0, raw(drop_vl))) {
    const unsigned weight = weights.at(raw(vl));
    if (weight == 0 || entries.size() == capacity) continue;
    entries.push_back({vl, static_cast<std::uint8_t>(std::max(1U, weight * 255 / heaviest))});
  }
  return entries;
}

}  // namespace

LaneMap::LaneMap(const LaneNeeds& needs, std::optional<QosSettings> qos)
    : needs_(needs), qos_(std::move(qos)), remaps_(needs.vl_count() > 1 || needs.first_vl > 0) {
  routed_ = static_cast<SlSet>(((1U << needs.layers) - 1) << needs.first_vl);
  if (qos_) {
    if (needs.layers == 1) routed_ = static_cast<SlSet>(1U | 1U << raw(qos_->sm_sl));
    for (PortQos* kind : {&qos_->switch_port, &qos_->ca, &qos_->router}) keep_routed_sls(*kind);
  }
  if (needs.layers > 1) {
    assign_layers();
  } else {
    assign_classes();
  }
  if (qos_) {
    for (const PortQos* kind : {&qos_->switch_port, &qos_->ca}) {
      bool starved = false;
      arbitration_for(*kind, false, needs.vl_limit, {}, &starved);
      if (starved && !options_set_in(*kind).empty())
        diagnostics_.emplace_back(VlWithoutWeight{options_set_in(*kind)});
    }
  }
}

std::vector<std::string> LaneMap::warnings() const {
  std::set<std::string> sentences;
  for (const LaneDiagnostic& diagnostic : diagnostics_) sentences.insert(describe(diagnostic));
  return {sentences.begin(), sentences.end()};
}

void LaneMap::keep_routed_sls(PortQos& settings) {
  for (const Sl sl : all_sls) {
    if (settings.sl2vl[sl] != drop_vl) continue;
    if (!has(routed_, sl)) {
      drops_ |= static_cast<SlSet>(1U << raw(sl));
      continue;
    }
    settings.sl2vl.set(sl, Vl{0});
    diagnostics_.emplace_back(RoutedSlDropped{settings.sl2vl_option, sl});
  }
}

void LaneMap::assign_layers() {
  const unsigned first = needs_.first_vl;
  for (const Sl sl : all_sls) {
    const unsigned layer = layer_of(sl);
    const bool dropped = qos_ && qos_->switch_port.sl2vl[sl] == drop_vl;
    entry_.set(sl, dropped ? drop_vl : static_cast<Vl>(first));
    inner_.set(sl, dropped ? drop_vl : static_cast<Vl>(first + (layer < 2 ? 1 - layer : layer)));
  }
  if (!qos_) return;
  diagnostics_.emplace_back(
      LayersChooseSls{first, needs_.layers, options_set_in(qos_->switch_port)});
}

// A class is the SLs that the operator put on one VL. Each gets a set of lanes while VLs last.
void LaneMap::assign_classes() {
  const unsigned lanes = needs_.vl_count();
  const unsigned sets = (needs_.vl_limit - needs_.first_vl) / lanes;
  const Sl2Vl wanted = qos_ ? fold(qos_->switch_port.sl2vl, needs_.vl_limit) : Sl2Vl{};
  std::vector<Vl> classes;
  for (const Sl sl : all_sls) {
    if (wanted[sl] == drop_vl) {
      for (Sl2Vl* table : {&entry_, &inner_}) table->set(sl, drop_vl);
      continue;
    }
    const auto index =
        static_cast<unsigned>(std::ranges::find(classes, wanted[sl]) - classes.begin());
    if (index == classes.size()) classes.push_back(wanted[sl]);
    const unsigned base = needs_.first_vl + index % sets * lanes;
    entry_.set(sl, static_cast<Vl>(base));
    inner_.set(sl, static_cast<Vl>(base + lanes - 1));
  }
  if (!qos_ || qos_->switch_port.sl2vl_option.empty() || !remaps_ || classes.size() <= sets) return;
  diagnostics_.emplace_back(ClassesShareLanes{qos_->switch_port.sl2vl_option,
                                              static_cast<unsigned>(classes.size()), lanes, sets});
}

const PortQos& LaneMap::settings_of(const Fabric& fabric, PortRef port) const {
  const NodeKind kind = fabric.nodes[port.node].kind;
  if (kind == NodeKind::Ca) return qos_->ca;
  return kind == NodeKind::Router ? qos_->router : qos_->switch_port;
}

// The table of a port whose VLs do not matter to routing. Without QoS it is that of the links
// between switches where possible, so that one packet can set a whole switch.
Sl2Vl LaneMap::edge_table(const Fabric& fabric, PortRef out, Sl2Vl lanes) const {
  return fold(qos_ ? settings_of(fabric, out).sl2vl : lanes, fabric.port(out).data_vls);
}

Sl2VlTables LaneMap::sl2vl(const Fabric& fabric, const SwitchGraph& graph) const {
  Sl2VlTables tables;
  if (!remaps_ && !qos_) return tables;
  constexpr std::uint8_t entry_row = 0;
  constexpr std::uint8_t inner_row = 1;
  for (const Switch& sw : graph.switches) {
    SwitchSl2Vl& of_switch = tables.switches.emplace_back();
    of_switch.rows.resize(2);
    for (const PortNumber port : sw.link_at.ids()) {
      const bool is_link = sw.link_at[port] != no_link;
      of_switch.row_of.push_back(is_link ? inner_row : entry_row);
      for (const auto& [row, lanes] :
           {std::pair(entry_row, entry_), std::pair(inner_row, inner_)}) {
        of_switch.rows[row].push_back(
            is_link && remaps_ ? lanes : edge_table(fabric, {sw.node, port}, lanes));
      }
    }
  }
  for (const Endpoint& endpoint : graph.endpoints) {
    if (endpoint.is_adapter())
      tables.hosts[endpoint.port] = edge_table(fabric, endpoint.port, entry_);
  }
  return tables;
}

Arbitration LaneMap::arbitration(const Fabric& fabric, PortRef port,
                                 ArbitrationCapacity capacity) const {
  const unsigned data_vls = fabric.port(port).data_vls;
  const bool between_switches = remaps_ && leads_to_switch(fabric, port);
  if (qos_ && !(between_switches && needs_.layers > 1)) {
    const bool management = fabric.nodes[port.node].is_switch() && port.port == PortNumber{0};
    return arbitration_for(management ? qos_->management_port : settings_of(fabric, port),
                           between_switches, data_vls, capacity, nullptr);
  }
  Weights even{};
  std::fill_n(even.begin(), data_vls, even_weight);
  if (capacity.low == 0) return {entries_of(even, capacity.high), {}};
  return {{}, entries_of(even, capacity.low)};
}

// The operator's tables, with each class's weights moved to its lanes and no VL in use left out.
Arbitration LaneMap::arbitration_for(const PortQos& settings, bool between_switches,
                                     unsigned data_vls, ArbitrationCapacity capacity,
                                     bool* starved) const {
  const unsigned class_vls = between_switches ? needs_.vl_limit : data_vls;
  Arbitration given = settings.arbitration;
  for (auto [entries, room] : {std::pair(&given.high, capacity.high), {&given.low, capacity.low}}) {
    if (entries->size() > room) entries->resize(room);
    for (ArbitrationEntry& entry : *entries) entry.vl = fold(entry.vl, class_vls);
  }
  const Weights given_high = weights_of(given.high);
  const Weights given_low = weights_of(given.low);
  Weights high{};
  Weights low{};
  bool lacks_weight = false;
  for (const Sl sl : all_sls) {
    const Vl own = fold(settings.sl2vl[sl], class_vls);
    if (own == drop_vl) continue;
    const bool weightless = given_high.at(raw(own)) + given_low.at(raw(own)) == 0;
    lacks_weight = lacks_weight || weightless;
    for (const Sl2Vl& lanes : {entry_, inner_}) {
      const unsigned vl = raw(between_switches ? lanes[sl] : own);
      high.at(vl) = std::max(high.at(vl), given_high.at(raw(own)));
      low.at(vl) = std::max(low.at(vl), weightless ? token_weight : given_low.at(raw(own)));
    }
  }
  if (starved != nullptr) *starved = lacks_weight;
  if (!between_switches && !lacks_weight) return given;
  return {entries_of(high, capacity.high), entries_of(low, capacity.low)};
}

}  // namespace osmlash
