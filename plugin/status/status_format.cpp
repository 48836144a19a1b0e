#include "plugin/status/status_format.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/describe.h"

namespace osmlash {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// One byte that is not UTF-8 would make node_exporter refuse the whole file.
std::string label_value(std::string_view text) {
  std::string value;
  for (const char c : text) {
    if (c == '"' || c == '\\') value += '\\';
    value += c >= ' ' && c <= '~' ? c : '?';
  }
  return value;
}

Json lacking_as_json(const LackingDevices& devices) {
  Json list = Json::array();
  for (const auto& [guid, device] : devices) {
    list.push_back({{"guid", fmt::format("{:#018x}", raw(guid))},
                    {"name", device.name},
                    {"tables", device.table_names()}});
  }
  return list;
}

Json routing_as_json(const RoutingStatus& routing) {
  if (routing.plan == nullptr) return {};
  const Plan& plan = *routing.plan;
  return {{"clients", name_of(plan.protects())},
          {"vls", plan.vl_count},
          {"sls", plan.layer_count},
          {"stretch", plan.diagnostics.stretch},
          {"seconds", plan.diagnostics.seconds},
          {"repaired", plan.repaired()},
          {"rebalance_advised", plan.diagnostics.rebalance_advised},
          {"warnings", joined(warnings_of(plan), routing.warnings)},
          {"errors", joined(errors_of(plan), routing.errors)}};
}

}  // namespace

std::string status_as_json(const Status& status) {
  const Json json{{"format_version", 1},
                  {"version", OSMLASH_VERSION},
                  {"time", status.time},
                  {"port_guid", status.port_guid},
                  {"sm_state", status.sm_state},
                  {"subnet_up", status.subnet_up},
                  {"engine", status.engine.empty() ? Json() : Json(status.engine)},
                  {"sweeps", status.sweeps},
                  {"switches", status.switches},
                  {"hosts", status.hosts},
                  {"devices_without_tables", lacking_as_json(status.routing.lacking)},
                  {"routing", routing_as_json(status.routing)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string status_as_prometheus(const Status& status) {
  std::string text;
  // node_exporter refuses two files with the same series.
  const std::string port =
      status.is_first_instance ? "" : fmt::format(R"(port="{}")", status.port_guid);
  const auto head = [&](std::string_view name, std::string_view help) {
    text += fmt::format("# HELP osmlash_{0} {1}\n# TYPE osmlash_{0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  };
  const auto sample = [&](std::string_view name, double value, std::string labels) {
    labels += labels.empty() || port.empty() ? port : "," + port;
    text += fmt::format("osmlash_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
  };
  const auto add = [&](std::string_view name, auto value, std::string_view help,
                       std::string labels = "") {
    head(name, help);
    sample(name, static_cast<double>(value), std::move(labels));
  };
  // Engine names are OpenSM's own words, so they need no escaping.
  add("info", 1, "The plugin's version and the routing engine in use.",
      fmt::format(R"(version="{}",engine="{}")", OSMLASH_VERSION, status.engine));
  add("status_timestamp_seconds", status.time, "When this file was written.");
  add("master", status.sm_state == "master", "1 if this subnet manager is the master.");
  add("subnet_up", status.subnet_up, "1 if the last sweep brought the subnet up.");
  add("sweeps_total", status.sweeps, "Heavy sweeps since OpenSM started.");
  add("switches", status.switches, "Switches in the subnet.");
  add("hosts", status.hosts, "Daemon ports in the subnet.");
  const RoutingStatus& routing = status.routing;
  add("devices_without_tables", routing.lacking.size(),
      "Devices that do not hold the tables that were checked.");
  if (!routing.lacking.empty()) head("device_without_tables", "1 for each of those devices.");
  for (const auto& [guid, device] : routing.lacking) {
    sample("device_without_tables", 1,
           fmt::format(R"(guid="{:#018x}",name="{}")", raw(guid), label_value(device.name)));
  }
  add("routed", routing.plan != nullptr, "1 if the routing in force is that of osmlash.");
  if (routing.plan == nullptr) return text;
  const Plan& plan = *routing.plan;
  add("routing_any_sl", plan.layer_count == 1, "1 if clients are safe on whatever SL they use.");
  add("routing_vls", plan.vl_count, "VLs that the routing needs.");
  add("routing_sls", plan.layer_count, "SLs that PathRecords give.");
  add("routing_stretch", plan.diagnostics.stretch, "Mean path length between hosts over the shortest.");
  add("routing_seconds", plan.diagnostics.seconds, "Time that the last routing took, with its check.");
  add("routing_repaired", plan.repaired(), "1 if the last routing repaired the one before it.");
  add("routing_rebalance_advised", plan.diagnostics.rebalance_advised, "1 if a rebalance is worth it.");
  add("routing_warnings", warnings_of(plan).size() + routing.warnings.size(),
      "Warnings about the routing in force.");
  add("routing_errors", errors_of(plan).size() + routing.errors.size(),
      "Errors in making or sending the routing.");
  return text;
}

}  // namespace osmlash
