#include "plugin/routing/lost_settings.h"

#include <fmt/format.h>

#include "engine/ranks.h"

// After plugin/opensm/opensm.h, which decides the layout of the structs.
#include <opensm/osm_partition.h>

namespace osmlash {
namespace {

// Those that steer OpenSM's own choice of ports.
std::vector<std::string> routing_options_in(const osm_subn_opt_t& options) {
  std::vector<std::string> names;
  for (const auto& [name, is_set] :
       {std::pair("hop_weights_file", options.hop_weights_file != nullptr),
        {"ids_guid_file", options.ids_guid_file != nullptr},
        {"max_reverse_hops", options.max_reverse_hops != 0},
        {"port_prof_ignore_file", options.port_prof_ignore_file != nullptr},
        {"port_search_ordering_file", options.port_search_ordering_file != nullptr},
        {"port_shifting", options.port_shifting != FALSE},
        {"scatter_ports", options.scatter_ports != 0},
        {"use_ucast_cache", options.use_ucast_cache != FALSE}}) {
    if (is_set) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> qos_tables_in(const osm_subn_opt_t& options) {
  std::vector<std::string> names;
  for (const auto& [prefix, qos] : {std::pair("qos_", &options.qos_options),
                                    {"qos_ca_", &options.qos_ca_options},
                                    {"qos_sw0_", &options.qos_sw0_options},
                                    {"qos_swe_", &options.qos_swe_options},
                                    {"qos_rtr_", &options.qos_rtr_options}}) {
    if (qos->sl2vl != nullptr) names.push_back(fmt::format("{}sl2vl", prefix));
    if (qos->vlarb_high != nullptr) names.push_back(fmt::format("{}vlarb_high", prefix));
    if (qos->vlarb_low != nullptr) names.push_back(fmt::format("{}vlarb_low", prefix));
  }
  return names;
}

std::vector<std::string> chosen_sls_in(const osm_subn_t& subnet) {
  std::vector<std::string> names;
  if (subnet.opt.sm_sl != 0) names.push_back(fmt::format("sm_sl {}", subnet.opt.sm_sl));
  if (subnet.opt.qos == FALSE) return names;
  if (subnet.p_qos_policy != nullptr) names.emplace_back("the SLs of qos_policy_file");
  for (const osm_prtn_t* partition : items_of<osm_prtn_t>(subnet.prtn_pkey_tbl)) {
    if (partition->sl == 0) continue;
    names.push_back(fmt::format("sl={} of partition \"{}\"", partition->sl, partition->name));
  }
  return names;
}

}  // namespace

std::vector<std::string> describe_lost_settings(const osm_subn_t& subnet, const Plan& plan) {
  std::vector<std::string> sentences;
  for (const std::string& name : routing_options_in(subnet.opt)) {
    sentences.push_back(name + " has no effect while osmlash routes");
  }
  const TreeHints& hints = plan.request.tree;
  for (const auto& [name, guids] : {std::pair("guid_routing_order_file", &hints.order),
                                    {"cn_guid_file", &hints.compute_nodes},
                                    {"io_guid_file", &hints.io_nodes},
                                    {"root_guid_file", &hints.roots}}) {
    if (guids->empty() || plan.routing.is_fat_tree) continue;
    sentences.push_back(fmt::format("{} has no effect, since {}", name,
                                    plan.baseline && plan.baseline->origin.adopted
                                        ? "the routes were taken over from the switches"
                                        : "the fabric is no fat tree"));
  }
  if (std::string problem = compute_list_problem(plan, hints); !problem.empty())
    sentences.push_back(std::move(problem));
  if (const auto names = qos_tables_in(subnet.opt); subnet.opt.qos == FALSE && !names.empty()) {
    sentences.push_back(
        fmt::format("without -Q (qos TRUE), {} cannot take effect", fmt::join(names, ", ")));
  }
  if (plan.layer_count == 1) return sentences;
  for (const std::string& name : chosen_sls_in(subnet)) {
    sentences.push_back(fmt::format(
        "path-sl routing chooses every path's SL and overrides {}; osmlash.clients=any-sl does not",
        name));
  }
  return sentences;
}

}  // namespace osmlash
