#include "cli/report/json.h"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/cabling.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/report/schedule.h"
#include "diagnosis/crossings.h"
#include "engine/describe.h"
#include "fabric/link_rate.h"

namespace osmlash {
namespace {

using Json = nlohmann::ordered_json;

std::string serialised(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string printed(const Json& fields) {
  Json whole{{"format", 1}};
  whole.update(fields);
  return serialised(whole, 2) + "\n";
}

template <class Items, class Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json node_json(const Node& node) { return {{"name", node.name}, {"guid", hex_of(node.guid)}}; }

Json port_json(const Fabric& fabric, PortRef at) {
  Json json = node_json(fabric.nodes[at.node]);
  json["port"] = raw(at.port);
  return json;
}

Json link_json(const Assessment& routing, LinkId id) {
  const Link& link = routing.graph.links[id];
  const auto end = [&](SwitchId sw, PortNumber port) {
    return port_json(routing.fabric, {routing.graph.switches[sw].node, port});
  };
  return {{"from", end(link.from, link.from_port)}, {"to", end(link.to, link.to_port)}};
}

Json pair_json(const Assessment& routing, LidPair pair) {
  const auto end = [&](Lid lid) {
    Json json = node_json(routing.fabric.nodes[routing.labels.owner(lid)]);
    json["lid"] = raw(lid);
    return json;
  };
  return {{"source", end(pair.source)}, {"destination", end(pair.destination)}};
}

Json step_json(const Assessment& routing, const LoopStep& step) {
  Json json = link_json(routing, step.link);
  json["vl"] = raw(step.vl);
  json["pair"] = step.pair ? pair_json(routing, *step.pair) : Json();
  json["mlid"] = step.mlid ? Json(raw(*step.mlid)) : Json();
  return json;
}

Json check_json(const Assessment& routing, const TrafficCheck& check) {
  if (!check.verdict) return nullptr;
  const Verdict& verdict = *check.verdict;
  return {
      {"sound", verdict.sound()},
      {"required", check.required},
      {"lost_pairs", verdict.lost_pairs},
      {"lost_examples",
       list_of(verdict.lost_examples, [&](LidPair p) { return pair_json(routing, p); })},
      {"drops", verdict.dropped_turns},
      {"drop_examples", verdict.drop_examples},
      {"loop", list_of(verdict.loop, [&](const LoopStep& s) { return step_json(routing, s); })}};
}

Json metrics_json(const Assessment& routing) {
  const Metrics& metrics = routing.metrics;
  Json json;
  for (const auto& [key, title, rate] : traffic_figures(routing)) {
    json[std::string(key)] = rate.share;
    json[std::string(key) + "_gbps"] = routing.speeds_known() ? Json(rate.gbps) : Json();
  }
  json.update({{"pairs", metrics.pairs},
               {"max_load", metrics.max_load},
               {"even_load", metrics.even_load},
               {"max_hops", metrics.max_hops},
               {"mean_hops", metrics.mean_hops},
               {"stretch", metrics.stretch},
               {"vls", routing.vls_used()},
               {"sls", routing.sls_used()},
               {"pairs_by_hops", metrics.pairs_by_hops},
               {"pairs_by_sl", metrics.pairs_by_sl},
               {"hops_by_vl", metrics.hops_by_vl}});
  return json;
}

Json slow_cable_json(const Fabric& fabric, const SlowCable& cable) {
  const auto rate = [&](PortRef at) -> Json {
    const Port& port = fabric.port(at);
    return {{"width", port.width}, {"speed", speed_name_of(port)}, {"gbps", port.mbps / 1000.0}};
  };
  return {{"from", port_json(fabric, cable.from)},
          {"to", port_json(fabric, cable.to)},
          {"rate", rate(cable.from)},
          {"peers_rate", rate(cable.usual)}};
}

Json completion_json(const Assessment& routing, const JobCompletion& figures) {
  constexpr std::size_t limits_listed = 10;
  const auto wire_json = [&](Wire wire) -> Json {
    const PortRef from = sender_of(routing.fabric, routing.graph, wire);
    return {{"from", port_json(routing.fabric, from)},
            {"to", port_json(routing.fabric, routing.fabric.port(from).peer.value_or(from))}};
  };
  Json json = Json::object();
  for (const Completion& one : figures.patterns) {
    const auto listed = std::span(one.limits).first(std::min(one.limits.size(), limits_listed));
    json[std::string(name_of(one.pattern))] = {
        {"share", one.share},
        {"gbps", figures.mbps == 0 ? Json() : Json(one.share * figures.mbps / 1000)},
        {"ceiling", one.ceiling},
        {"limit_count", one.limits.size()},
        {"limits", list_of(listed, wire_json)}};
  }
  return json;
}

Json hosts_json(const Fabric& fabric, std::span<const PortRef> hosts) {
  return {{"count", hosts.size()}, {"hostlist", hosts.empty() ? "" : hostlist_of(fabric, hosts)}};
}

Json cabling_json(const Fabric& fabric, std::span<const CablingFinding> findings) {
  return list_of(findings, [&](const CablingFinding& one) -> Json {
    return {{"kind", name_of(one.kind)},
            {"ports", list_of(one.ports, [&](PortRef at) { return port_json(fabric, at); })},
            {"what", one.what},
            {"cost", one.cost},
            {"harmless", one.is_harmless}};
  });
}

Json change_json(const Change& change) {
  return {{"entries", change.entries}, {"path_sls", change.path_sls}};
}

Json routing_json(const Assessment& routing) {
  const auto port = [&](PortRef at) { return port_json(routing.fabric, at); };
  Json json{{"sound", routing.sound()},
            {"verdict", verdict_of(routing)},
            {"switches", routing.graph.switches.size()},
            {"hosts", routing.host_count},
            {"cables", routing.graph.links.size() / 2},
            {"cut_off_pairs", routing.cut_off_pairs},
            {"ports_without_lid", list_of(routing.unaddressed, port)},
            {"path_sls_known", routing.path_sls_known},
            {"not_checked", routing.not_checked},
            {"has_unjudged_routes", routing.has_unjudged_routes},
            {"only_spines_unrouted", routing.only_spines_unrouted},
            {"warnings", routing.warnings}};
  for (const TrafficCheck& check : routing.checks) {
    json["checks"][std::string(check.key)] = check_json(routing, check);
  }
  json["completion"] = {{"of", routing.has_jobs() ? "jobs" : "fabric"},
                        {"patterns", completion_json(routing, routing.completion)}};
  json["metrics"] = metrics_json(routing);
  json["parts"] = list_of(routing.islands, [&](const Island& island) -> Json {
    return {{"switches", island.switches.size()},
            {"hosts", hosts_json(routing.fabric, island.hosts)}};
  });
  json["cabling"] = cabling_json(routing.fabric, routing.miscabling);
  json["slow_cables"] = list_of(routing.slow_cables, [&](const SlowCable& cable) {
    return slow_cable_json(routing.fabric, cable);
  });
  if (const Plan* plan = routing.plan) {
    json["plan"] = {{"vls", plan->vl_count},          {"clients", name_of(plan->protects())},
                    {"repaired", plan->repaired()},   {"seconds", plan->diagnostics.seconds},
                    {"warnings", warnings_of(*plan)}, {"errors", errors_of(*plan)}};
  }
  return json;
}

Json weakest_json(const Assessment& routing, const WeakestCables& weakest) {
  return {{"tried", weakest.tried},
          {"cables", list_of(weakest.worst_first, [&](const CableLoss& loss) {
             Json json = link_json(routing, loss.link);
             json["cut_off_pairs"] = loss.cut_off_pairs;
             json["cut_off_hosts"] = hosts_json(routing.fabric, loss.cut_off_hosts);
             json["bandwidth"] = loss.bandwidth;
             json["max_load"] = loss.max_load;
             return json;
           })}};
}

// The port, the far end, its port and the rate. A switch is given by its number, and is followed by
// the pairs that go out and come back; an adapter is given by its name, and is followed by its
// node's and its port's GUIDs.
Json cable_row(const Assessment& routing, SwitchId sw, PortRef far) {
  const SwitchGraph& graph = routing.graph;
  const PortRef near = routing.fabric.port(far).peer.value_or(far);
  const LinkId link = graph.link_at(sw, near.port);
  Json row{raw(near.port), printable(routing.labels.of(far.node)), raw(far.port),
           rate_name_of(routing.fabric.port(near))};
  if (link == no_link) {
    row.push_back(hex_of(routing.fabric.nodes[far.node].guid));
    row.push_back(hex_of(routing.fabric.port(far).guid));
    return row;
  }
  row[1] = raw(graph.links[link].to);
  row.push_back(routing.metrics.load[link]);
  row.push_back(routing.metrics.load[graph.links[link].reverse]);
  return row;
}

Json cables_only_in(const Fabric& fabric, const Fabric& other) {
  return list_of(cables_not_in(other, fabric), [&](PortRef end) -> Json {
    return {{"from", port_json(fabric, end)},
            {"to", port_json(fabric, fabric.port(end).peer.value_or(end))}};
  });
}

// Of one job or of all, or null.
template <class Measured>
Json job_figures_json(const Assessment& routing, const Measured* measured) {
  if (measured == nullptr) return nullptr;
  Json json;
  for (const auto& [key, rate] : {std::pair{"shift", measured->flows.shift},
                                  {"shift_slowest", measured->flows.shift_slowest},
                                  {"ring", measured->flows.ring}}) {
    json[key] = rate.share;
    json[std::string(key) + "_gbps"] = routing.speeds_known() ? Json(rate.gbps) : Json();
  }
  json["completion"] = completion_json(routing, measured->completion);
  return json;
}

Json jobs_json(const Report& report) {
  const Assessment& last = *report.sides().back().routing;
  const Assessment& first = report.usual_jobs ? last : *report.sides().front().routing;
  if (!last.jobs) return nullptr;
  const MeasuredJobs* before = report.usual_jobs ? &*report.usual_jobs : nullptr;
  if (&first != &last && first.jobs) before = &*first.jobs;
  const auto job_json = [&](const MeasuredJob& job) -> Json {
    return {{"line", job.line},
            {"id", job.id},
            {"hostlist", job.hostlist},
            {"servers", job.servers},
            {"rails", job.rails},
            {"before", job_figures_json(first, before ? before->on_line(job.line) : nullptr)},
            {"after", job_figures_json(last, &job)}};
  };
  return {{"before", job_figures_json(first, before)},
          {"after", job_figures_json(last, &*last.jobs)},
          {"each", list_of(last.jobs->each, job_json)},
          {"warnings", last.jobs->warnings}};
}

}  // namespace

std::string as_json(const Report& report) {
  Json json{{"command", report.command},
            {"source", report.source},
            {"sound", report.sound()},
            {"routing", routing_json(report.routing)}};
  if (report.ours != nullptr) json["osmlash"] = routing_json(*report.ours);
  if (const Assessment* whole = report.before_with_lost_hosts) {
    json["before"] = routing_json(*whole);
    json["before_same_hosts"] = routing_json(*report.before);
  } else if (report.before != nullptr) {
    json["before"] = routing_json(*report.before);
  }
  if (report.is_of_two_sources()) {
    json["before_source"] = report.before_source;
    json["cables_gone"] = cables_only_in(report.before->fabric, report.routing.fabric);
    json["cables_new"] = cables_only_in(report.routing.fabric, report.before->fabric);
  } else if (report.before != nullptr) {
    json["failed"] = list_of(report.failures, [&](const Failure& failure) {
      return port_json(report.before->fabric, failure.at);
    });
    json["lost_hosts"] = hosts_json(report.before->fabric, report.lost_hosts);
  }
  if (report.drains) {
    json["drains"] = list_of(*report.drains, [](const Drain& drain) -> Json {
      return {{"line", drain.entry.line},
              {"entry", drain.entry.text},
              {"state", name_of(drain.state)},
              {"reason", drain.reason}};
    });
  }
  if (const auto& differences = report.differences_from_plan) {
    json["differences_from_plan"] = cabling_json(report.routing.fabric, *differences);
  }
  if (report.change) json["change"] = change_json(*report.change);
  if (const auto& start = report.switch_over) {
    json["switch_over"] = {{"keeps_routes", start->keeps_routes},
                           {"change", change_json(start->change)},
                           {"idle_cables", start->idle_cables}};
  }
  if (const auto& rebalance = report.rebalance) {
    json["rebalance"] = {{"change", change_json(rebalance->change)},
                         {"completion", completion_json(report.routing, rebalance->completion)}};
  }
  if (const Plan* goal = report.goal()) {
    json["schedule"] = schedule_json(report, *goal);
  }
  if (report.weakest) json["weakest"] = weakest_json(report.routing, *report.weakest);
  if (report.routing.jobs) json["jobs"] = jobs_json(report);
  return printed(json);
}

std::string as_json(const Fabric& fabric) {
  Json json{{"switches", Json::array()}, {"hosts", Json::array()}, {"cables", Json::array()}};
  for (const NodeId id : fabric.nodes.ids()) {
    const Node& node = fabric.nodes[id];
    json[node.is_switch() ? "switches" : "hosts"].push_back(node_json(node));
    for (const PortNumber number : node.ports.ids()) {
      const PortRef near{id, number};
      const auto far = fabric.port(near).peer;
      if (!far || *far < near) continue;
      json["cables"].push_back(
          {{"from", port_json(fabric, near)}, {"to", port_json(fabric, *far)}});
    }
  }
  return printed(json);
}

std::string cabling_as_json(const Assessment& routing) {
  const Json switches = list_of(routing.graph.switches.ids(), [&](SwitchId id) -> Json {
    const Switch& sw = routing.graph.switches[id];
    Json cables = Json::array();
    for (const Port& port : routing.fabric.nodes[sw.node].ports) {
      if (port.peer) cables.push_back(cable_row(routing, id, *port.peer));
    }
    return {{"name", printable(routing.labels.of(sw.node))},
            {"guid", hex_of(sw.guid)},
            {"cables", std::move(cables)}};
  });
  return boost::replace_all_copy(serialised(switches), "<", "\\u003c");
}

std::string valid_utf8(const std::string& text) { return Json::parse(serialised(text)); }

std::string limits_as_json() {
  return printed({{"limits", list_of(limits::all, [](const limits::Entry& limit) -> Json {
                     const bool whole = limit.value == std::floor(limit.value);
                     return {{"name", limit.name},
                             {"value", whole ? Json(std::llround(limit.value)) : Json(limit.value)},
                             {"meaning", limit.meaning}};
                   })}});
}

}  // namespace osmlash
