#include "plugin/routing/request.h"

namespace osmlash {
namespace {

PortQos port_qos(const osm_qos_options_t& own, const osm_qos_options_t& common,
                 const std::string& prefix) {
  const auto text = [&](char* osm_qos_options_t::*option, const char* fallback) {
    if (own.*option != nullptr) return std::string(own.*option);
    return std::string(common.*option != nullptr ? common.*option : fallback);
  };
  const auto name = [&](char* osm_qos_options_t::*option, const std::string& stem) {
    if (own.*option != nullptr) return prefix + stem;
    return common.*option != nullptr ? "qos_" + stem : "";
  };
  PortQos qos;
  qos.sl2vl = parse_sl2vl(text(&osm_qos_options_t::sl2vl, OSM_DEFAULT_QOS_SL2VL));
  qos.arbitration = {
      parse_arbitration(text(&osm_qos_options_t::vlarb_high, OSM_DEFAULT_QOS_VLARB_HIGH)),
      parse_arbitration(text(&osm_qos_options_t::vlarb_low, OSM_DEFAULT_QOS_VLARB_LOW))};
  qos.sl2vl_option = name(&osm_qos_options_t::sl2vl, "sl2vl");
  qos.high_option = name(&osm_qos_options_t::vlarb_high, "vlarb_high");
  qos.low_option = name(&osm_qos_options_t::vlarb_low, "vlarb_low");
  return qos;
}

}  // namespace

PlanRequest current_request(const Daemon& daemon) {
  const osm_subn_opt_t& opensm = daemon.osm.subn.opt;
  PlanRequest request{daemon.options.max_vls, daemon.options.clients, daemon.options.threads,
                      opensm.lash_start_vl};
  if (opensm.qos != 0) {
    request.qos = {port_qos(opensm.qos_swe_options, opensm.qos_options, "qos_swe_"),
                   port_qos(opensm.qos_sw0_options, opensm.qos_options, "qos_sw0_"),
                   port_qos(opensm.qos_ca_options, opensm.qos_options, "qos_ca_"),
                   port_qos(opensm.qos_rtr_options, opensm.qos_options, "qos_rtr_"),
                   static_cast<Sl>(opensm.sm_sl % sl_count)};
  }
  return request;
}

}  // namespace osmlash
