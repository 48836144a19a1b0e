#include "operations/status_format.h"

#include <fmt/core.h>

#include "operations/condition_json.h"

namespace osmlash {
namespace {

OrderedJson lacking_as_json(const LackingByGuid& devices) {
  OrderedJson list = OrderedJson::array();
  for (const auto& [guid, device] : devices) {
    list.push_back({{"guid", fmt::format("{:#018x}", raw(guid))},
                    {"name", device.name},
                    {"tables", device.table_names()}});
  }
  return list;
}

OrderedJson load_as_json(const std::optional<LinkLoad>& load) {
  if (!load) return {};
  return {{"cable", load->busiest_cable}, {"pairs", load->most}, {"even_pairs", load->even}};
}

OrderedJson routing_as_json(const Status& status) {
  const RoutingStatus& routing = status.routing;
  if (routing.plan == nullptr) return {};
  const Plan& plan = *routing.plan;
  return {{"clients", name_of(plan.protects())},
          {"vls", plan.vl_count},
          {"sls", plan.layer_count},
          {"stretch", plan.diagnostics.stretch},
          {"seconds", plan.diagnostics.seconds},
          {"repaired", plan.repaired()},
          {"rebalance_advised", plan.diagnostics.rebalance_advised},
          {"entries_moved", plan.diagnostics.transition.changes.moved},
          {"batches", plan.diagnostics.transition.batch_sizes.size()},
          {"busiest_link", load_as_json(status.load)},
          {"warnings", routing.warnings},
          {"errors", routing.errors}};
}

}  // namespace

std::string status_as_json(const Status& status) {
  OrderedJson json{{"format_version", 1},
                   {"version", OSMLASH_VERSION},
                   {"time", status.time},
                   {"heartbeat", status.heartbeat},
                   {"running", status.is_running},
                   {"host", status.host},
                   {"port_guid", status.port_guid},
                   {"sm_state", status.sm_state},
                   {"subnet_up", status.subnet_up},
                   {"engine", status.engine.empty() ? OrderedJson() : OrderedJson(status.engine)},
                   {"sweeps", status.sweeps},
                   {"sweeping", status.sweeping},
                   {"switches", status.switches},
                   {"hosts", status.hosts},
                   {"devices_without_tables", lacking_as_json(status.routing.lacking)},
                   {"routing", routing_as_json(status)},
                   {"jobs_file_problem", status.routing.jobs_file_problem},
                   {"partitions",
                    {{"guard", name_of(status.partition_policy)},
                     {"fell_back", status.partitions.fell_back},
                     {"errors", status.partitions.errors},
                     {"warnings", status.partitions.warnings}}}};
  json.update(condition_as_json(status.routing));
  json.update(inspection_as_json(status.inspection));
  return text_of(json);
}

}  // namespace osmlash
