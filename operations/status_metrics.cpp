// The status in Prometheus's text format.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "operations/status_format.h"

namespace osmlash {
namespace {

// One byte that is not UTF-8 would make node_exporter refuse the whole file.
std::string label_value(std::string_view text) {
  std::string value;
  for (const char c : text) {
    if (c == '"' || c == '\\') value += '\\';
    value += c >= ' ' && c <= '~' ? c : '?';
  }
  return value;
}

class Exposition {
 public:
  // node_exporter refuses two files with the same series.
  explicit Exposition(const Status& status)
      : port_(status.is_first_instance ? "" : fmt::format(R"(port="{}")", status.port_guid)) {}

  template <class Number>
  void add(std::string_view name, Number value, std::string_view help, std::string labels = "") {
    head(name, help);
    sample(name, static_cast<double>(value), std::move(labels));
  }
  // A sample of 1 for each set of labels.
  void add_each(std::string_view name, const std::set<std::string>& labels, std::string_view help) {
    if (!labels.empty()) head(name, help);
    for (const std::string& one : labels) sample(name, 1, one);
  }
  void add_each(std::string_view name, const std::map<std::string, double>& samples,
                std::string_view help) {
    if (!samples.empty()) head(name, help);
    for (const auto& [labels, value] : samples) sample(name, value, labels);
  }
  const std::string& text() const { return text_; }

 private:
  void head(std::string_view name, std::string_view help) {
    text_ += fmt::format("# HELP osmlash_{0} {1}\n# TYPE osmlash_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }
  void sample(std::string_view name, double value, std::string labels) {
    labels += labels.empty() || port_.empty() ? port_ : "," + port_;
    text_ +=
        fmt::format("osmlash_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
  }

  std::string port_;
  std::string text_;
};

void add_condition(Exposition& out, const FabricCondition& condition) {
  std::set<std::string> parts;
  std::map<std::string_view, std::size_t> named;
  const auto name = [&](const char* state, const Part& part) {
    if (++named[state] > limits::max_metric_parts) return;
    parts.insert(fmt::format(R"(state="{}",part="{}")", state, label_value(describe(part))));
  };
  std::vector<Part> drained;
  for (const Drain& drain : condition.drains) {
    if (!drain.part || drain.is_faulty()) continue;
    const auto is_same = [&](const Part& part) { return part.has_end(drain.part->near.place); };
    if (std::ranges::none_of(drained, is_same)) name("drained", drained.emplace_back(*drain.part));
  }
  for (const Part& part : condition.down) name("down", part);
  for (const Hold& hold : condition.holds) name("held", hold.part);
  for (const Part& part : condition.found_idle) name("found_idle", part);
  std::size_t slow = 0;
  for (const LaggingCable& lagging : condition.slow) {
    name(lagging.cable.is_at_host() ? "slow_host" : "slow", lagging.cable);
    if (!lagging.cable.is_at_host()) ++slow;
  }
  const auto cables_down = std::ranges::count_if(condition.down, &Part::is_cable);
  const auto cables_drained = std::ranges::count_if(drained, &Part::is_cable);
  out.add("cables_down", cables_down, "Cables between switches that are down and not drained.");
  out.add("switches_down", std::ssize(condition.down) - cables_down,
          "Switches that are down and not drained.");
  out.add("cables_drained", cables_drained, "Cables that are drained, plugged in or not.");
  out.add("switches_drained", std::ssize(drained) - cables_drained,
          "Switches that are drained, plugged in or not.");
  out.add("drain_errors",
          std::ranges::count_if(condition.drains, &Drain::is_unsafe) +
              (condition.drain_file_problem.empty() ? 0 : 1),
          "Entries of the drain file that are not in force, and 1 if it cannot be read.");
  const auto cables_held = std::ranges::count(
      condition.holds, true, [](const Hold& hold) { return hold.part.is_cable(); });
  out.add("cables_held", cables_held,
          "Cables that flap, keep having errors, or that OpenSM marked unhealthy.");
  out.add("switches_held", std::ssize(condition.holds) - cables_held,
          "Switches that keep rebooting.");
  out.add("cables_slow", slow, "Cables between switches that run slower than their peers.");
  out.add("found_idle", condition.found_idle.size(),
          "Switches and cables that an earlier master left idle.");
  out.add_each("part", parts,
               "1 for each switch or cable that is down, drained, held, idle or slow.");
}

void add_inspection(Exposition& out, const Inspection& inspection) {
  std::map<std::string, double> rates;
  for (const Inspection::Erring& erring : inspection.erring) {
    if (rates.size() < limits::max_metric_parts)
      rates[fmt::format(R"(part="{}")", label_value(describe(erring.cable)))] =
          erring.errors_per_second;
  }
  out.add("counters_read", inspection.metering != Metering::Off,
          "1 if OpenSM's performance manager reads the ports.");
  out.add("cables_erring", inspection.erring_count, "Cables with more errors than IBA allows.");
  out.add_each("cable_errors_per_second", rates, "For the worst of those cables.");
  out.add("jobs", inspection.job_count, "Running jobs.");
  out.add("jobs_with_dead_rail", inspection.dead_rails.size(),
          "Running jobs that lack an adapter.");
  out.add("cabling_faults",
          std::ranges::count(inspection.cabling, true, &Inspection::Miscabling::needs_attention) +
              (inspection.plan_problem.empty() ? 0 : 1),
          "Cables that are not where they belong, and 1 if the plan cannot be read.");
}

void add_routing(Exposition& out, const Status& status) {
  const RoutingStatus& routing = status.routing;
  std::set<std::string> lacking;
  for (const auto& [guid, device] : routing.lacking) {
    lacking.insert(
        fmt::format(R"(guid="{:#018x}",name="{}")", raw(guid), label_value(device.name)));
  }
  out.add("jobs_file_errors", routing.jobs_file_problem.empty() ? 0 : 1,
          "1 while the jobs file cannot be read, so that the routes follow earlier jobs.");
  out.add("devices_without_tables", lacking.size(),
          "Devices that do not hold the tables that were checked.");
  out.add_each("device_without_tables", lacking, "1 for each of those devices.");
  out.add("routed", routing.plan != nullptr, "1 if the routing in force is that of osmlash.");
  if (routing.plan == nullptr) return;
  const Plan& plan = *routing.plan;
  const Diagnostics& diagnostics = plan.diagnostics;
  out.add("routing_any_sl", plan.layer_count == 1,
          "1 if clients are safe on whatever SL they use.");
  out.add("routing_vls", plan.vl_count, "VLs that the routing needs.");
  out.add("routing_sls", plan.layer_count, "SLs that PathRecords give.");
  out.add("routing_stretch", diagnostics.stretch,
          "Mean path length between hosts over the shortest.");
  out.add("routing_seconds", diagnostics.seconds,
          "Time that the last routing took, with its check.");
  out.add("routing_repaired", plan.repaired(), "1 if the last routing repaired the one before it.");
  out.add("routing_rebalance_advised", diagnostics.rebalance_advised,
          "1 if a rebalance is worth it.");
  out.add("routing_warnings", routing.warnings.size(), "Warnings about the routing in force.");
  out.add("routing_errors", routing.errors.size(), "Errors in making or sending the routing.");
  add_condition(out, routing.condition);
  add_inspection(out, status.inspection);
  out.add("entries_moved_total", routing.counters.entries_moved,
          "Forwarding entries that routing has changed since OpenSM started.");
  out.add("lids_withdrawn_total", routing.counters.lids_withdrawn,
          "LIDs that an update left without a route for a moment, so that nothing could deadlock.");
  out.add("withdrawn_seconds_total", routing.counters.withdrawn_seconds,
          "How long those updates took.");
  out.add("change_refused", !routing.refusal.empty(),
          "1 while a planned change waits for --force.");
  if (!status.load) return;
  out.add("busiest_link_pairs", status.load->most, "Pairs of hosts on the busiest link.");
  out.add("even_link_pairs", status.load->even,
          "Pairs of hosts on every link, if shortest paths were spread evenly.");
}

}  // namespace

std::string status_as_prometheus(const Status& status) {
  Exposition out(status);
  // Engine names are OpenSM's own words, so they need no escaping.
  out.add("info", 1, "The plugin's version and the routing engine in use.",
          fmt::format(R"(version="{}",engine="{}")", OSMLASH_VERSION, status.engine));
  out.add("up", status.is_running, "0 once OpenSM has shut down.");
  out.add("heartbeat_timestamp_seconds", status.heartbeat, "When the plugin was last seen alive.");
  out.add("status_timestamp_seconds", status.time, "When a sweep last renewed this file.");
  out.add("master", status.sm_state == "master", "1 if this subnet manager is the master.");
  out.add("subnet_up", status.subnet_up, "1 if the last sweep brought the subnet up.");
  out.add("sweeping", status.sweeping == "on", "0 if sweeps are turned off or stuck.");
  out.add("sweeps_total", status.sweeps, "Heavy sweeps since OpenSM started.");
  out.add("switches", status.switches, "Switches in the subnet.");
  out.add("hosts", status.hosts, "Host ports in the subnet.");
  out.add("partitions_guard", 1, "The value of osmlash.partitions.",
          fmt::format(R"(policy="{}")", name_of(status.partition_policy)));
  out.add("partitions_errors", status.partitions.errors.size(), "Errors in partitions.conf.");
  out.add("partitions_warnings", status.partitions.warnings.size(),
          "Warnings about partitions.conf.");
  out.add("partitions_fell_back", status.partitions.fell_back,
          "1 if the last good partitions, or only a part of the file, are in force.");
  add_routing(out, status);
  return out.text();
}

}  // namespace osmlash
