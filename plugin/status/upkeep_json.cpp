#include "plugin/status/upkeep_json.h"

#include "fabric/io/node_names.h"

namespace osmlash {
namespace {

OrderedJson end_as_json(const Part::End& end) {
  return {{"guid", hex_of(end.place.node)}, {"name", end.name}, {"port", raw(end.place.port)}};
}

OrderedJson part_as_json(const Part& part, const OrderedJson& more = OrderedJson::object()) {
  OrderedJson json{{"text", describe(part)},
                   {"kind", part.is_cable() ? "cable" : "switch"},
                   {"ends", OrderedJson::array({end_as_json(part.near)})}};
  if (part.far) json["ends"].push_back(end_as_json(*part.far));
  json.update(more);
  return json;
}

OrderedJson drain_as_json(const Drain& drain) {
  const OrderedJson facts{{"entry", drain.entry.text},
                          {"line", drain.entry.line},
                          {"state", name_of(drain.state)},
                          {"reason", drain.reason},
                          {"in_use", drain.is_in_use}};
  return drain.part ? part_as_json(*drain.part, facts) : facts;
}

OrderedJson hold_as_json(const HeldCable& held) {
  return part_as_json(held.cable, {{"cause", held.flaps() ? "flapping" : "unhealthy"},
                                   {"failures", held.failures},
                                   {"until", held.flaps() ? OrderedJson(held.until) : nullptr},
                                   {"in_use", held.is_needed}});
}

OrderedJson lag_as_json(const LaggingCable& slow) {
  return part_as_json(
      slow.cable,
      {{"rate", slow.rate}, {"usual_rate", slow.usual_rate}, {"to_host", slow.cable.is_at_host()}});
}

template <class Item, class Convert>
OrderedJson list_of(const std::vector<Item>& items, Convert convert) {
  OrderedJson list = OrderedJson::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

OrderedJson upkeep_as_json(const Upkeep& upkeep) {
  return {{"down", list_of(upkeep.down, [](const Part& part) { return part_as_json(part); })},
          {"drain_file", upkeep.drain_file},
          {"drain_file_problem", upkeep.drain_file_problem},
          {"drains", list_of(upkeep.drains, drain_as_json)},
          {"held", list_of(upkeep.held, hold_as_json)},
          {"slow", list_of(upkeep.slow, lag_as_json)},
          {"entries_moved", upkeep.entries_moved}};
}

std::string text_of(const OrderedJson& json) {
  return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace osmlash
