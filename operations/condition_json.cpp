#include "operations/condition_json.h"

#include "fabric/io/node_names.h"

namespace osmlash {
namespace {

OrderedJson end_as_json(const Part::End& end) {
  return {{"guid", hex_of(end.place.node)}, {"name", end.name}, {"port", raw(end.place.port)}};
}

OrderedJson drain_as_json(const Drain& drain) {
  const OrderedJson facts{{"entry", drain.entry.text},
                          {"line", drain.entry.line},
                          {"state", name_of(drain.state)},
                          {"reason", drain.reason},
                          {"in_use", drain.is_in_use}};
  return drain.part ? part_as_json(*drain.part, facts) : facts;
}

OrderedJson hold_as_json(const Hold& hold) {
  constexpr std::array causes{"flapping", "unhealthy", "errors"};
  return part_as_json(hold.part, {{"cause", causes.at(raw(hold.cause))},
                                  {"failures", hold.failures},
                                  {"until", hold.until != 0 ? OrderedJson(hold.until) : nullptr},
                                  {"in_use", hold.is_needed},
                                  {"capped", hold.is_capped}});
}

OrderedJson lag_as_json(const LaggingCable& slow) {
  return part_as_json(
      slow.cable,
      {{"rate", slow.rate}, {"usual_rate", slow.usual_rate}, {"to_host", slow.cable.is_at_host()}});
}

OrderedJson erring_as_json(const Inspection::Erring& erring) {
  return part_as_json(erring.cable, {{"errors_per_second", erring.errors_per_second},
                                     {"to_host", erring.cable.is_at_host()},
                                     {"jobs", erring.jobs}});
}

template <class Item, class Convert>
OrderedJson list_of(const std::vector<Item>& items, Convert convert) {
  OrderedJson list = OrderedJson::array();
  for (const Item& item : std::span(items).first(std::min(items.size(), limits::max_listed_parts)))
    list.push_back(convert(item));
  return list;
}

}  // namespace

OrderedJson ends_as_json(const Part& part) {
  OrderedJson ends = OrderedJson::array({end_as_json(part.near)});
  if (part.far) ends.push_back(end_as_json(*part.far));
  return ends;
}

OrderedJson part_as_json(const Part& part, const OrderedJson& more) {
  OrderedJson json{{"text", describe(part)},
                   {"kind", part.is_cable() ? "cable" : "switch"},
                   {"ends", ends_as_json(part)}};
  json.update(more);
  return json;
}

OrderedJson inspection_as_json(const Inspection& inspection) {
  const auto rail_as_json = [](const Inspection::DeadRail& rail) {
    return OrderedJson{{"job", rail.job}, {"text", rail.text}};
  };
  const auto cabling_as_json = [](const Inspection::Miscabling& one) {
    return OrderedJson{{"kind", name_of(one.finding.kind)},
                       {"text", one.finding.what},
                       {"cost", one.finding.cost},
                       {"ports", list_of(one.ends, end_as_json)},
                       {"needs_attention", one.needs_attention}};
  };
  return {{"counters", name_of(inspection.metering)},
          {"erring", list_of(inspection.erring, erring_as_json)},
          {"jobs", inspection.job_count},
          {"dead_rails", list_of(inspection.dead_rails, rail_as_json)},
          {"cabling", list_of(inspection.cabling, cabling_as_json)},
          {"plan_problem", inspection.plan_problem}};
}

OrderedJson condition_as_json(const RoutingStatus& status) {
  const FabricCondition& condition = status.condition;
  const auto plainly = [](const Part& part) { return part_as_json(part); };
  return {{"down", list_of(condition.down, plainly)},
          {"drain_file", condition.drain_file},
          {"drain_file_problem", condition.drain_file_problem},
          {"drains", list_of(condition.drains, drain_as_json)},
          {"held", list_of(condition.holds, hold_as_json)},
          {"found_idle", list_of(condition.found_idle, plainly)},
          {"slow", list_of(condition.slow, lag_as_json)},
          {"refusal", status.refusal},
          {"generation", status.generation},
          {"entries_moved", status.counters.entries_moved},
          {"lids_withdrawn", status.counters.lids_withdrawn},
          {"withdrawn_seconds", status.counters.withdrawn_seconds}};
}

std::string text_of(const OrderedJson& json) {
  return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace osmlash
