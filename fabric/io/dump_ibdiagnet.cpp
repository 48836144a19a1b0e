// The output folder of ibdiagnet: that of version 2 from NVIDIA, or of version 1 from ibutils.
#include <fmt/core.h>

#include "fabric/io/dump_folder.h"
#include "fabric/io/topology_formats.h"

namespace osmlash::dump {
namespace {

struct DiagnosedCabling {
  topology::Database database;
  Cabling source;
};

std::optional<DiagnosedCabling> read_diagnosed_cabling(OpenFolder& folder) {
  if (folder.open("ibdiagnet2.db_csv")) {
    topology::Database database = topology::read_database(folder.lines());
    if (database.fabric.nodes.empty()) throw error_at(folder.file().name(), 1, "no node is listed");
    return {{std::move(database), {folder.file().name(), true, folder.file().last_written()}}};
  }
  if (!folder.open({"ibdiagnet2.lst", "ibdiagnet.lst"})) return std::nullopt;
  return {{{read_subnet(folder.file()), std::nullopt},
           {folder.file().name(), false, folder.file().last_written()}}};
}

// The log's summary has the line "Adaptive Routing is enabled on 3 switches".
std::optional<std::size_t> adaptive_switches_in_log(OpenFolder& folder) {
  if (!folder.open("ibdiagnet2.log")) return std::nullopt;
  for (Lines lines = folder.lines(); auto line = lines.next();) {
    if (line->until("Adaptive Routing is enabled on")) return line->decimal();
  }
  return std::nullopt;
}

void note_adaptive_routing(OpenFolder& folder, std::optional<std::size_t> stated,
                           RoutingDumps& dumps) {
  if (dumps.adaptive_switches > 0) return;  // the forwarding tables have told
  if (stated.value_or(0) == 0) {
    if (const auto logged = adaptive_switches_in_log(folder)) stated = logged;
  }
  if (stated.value_or(0) == 0 && folder.open({"ibdiagnet2.far", "ibdiagnet2.ar"})) {
    if (const std::size_t count = count_adaptive_tables(folder.lines())) stated = count;
  }
  if (stated) return dumps.note_adaptive_routing(*stated);
  dumps.not_checked.emplace_back(
      "Adaptive routing is not checked: these files do not tell whether it is on, and the verdict "
      "holds only for packets that follow the static tables.");
}

void read_diagnosed_lanes(OpenFolder& folder, bool states_vls, RoutingDumps& dumps) {
  dumps.has_sl2vl = folder.open({"ibdiagnet2.slvl", "ibdiagnet.slvl"}) &&
                    read_ibdmchk_sl2vl(folder.lines(), dumps);
  if (!dumps.has_sl2vl) {
    dumps.not_checked.emplace_back(
        "SL2VL tables are not checked, and every SL is taken to be on VL 0: ibdiagnet2.slvl is "
        "missing or empty.");
  } else if (!states_vls) {
    admit_every_vl(dumps);
  }
  dumps.has_path_sls = folder.open({"ibdiagnet2.psl", "ibdiagnet.psl"});
  if (dumps.has_path_sls) {
    read_ibdmchk_path_sls(folder.lines(), dumps);
  } else {
    dumps.not_checked.emplace_back(
        "Path SLs are not checked, and all traffic is taken to be on SL 0, so a routing that keeps "
        "paths apart by SL can show a loop that it does not have. verify --live asks for them.");
  }
  if (!folder.open("ibdiagnet2.vl2vl")) return;
  for (Lines lines = folder.lines(); auto line = lines.next();) {
    if (!line->take("0x")) continue;
    dumps.not_checked.emplace_back("The VL-to-VL tables of ibdiagnet2.vl2vl are not checked.");
    return;
  }
}

}  // namespace

std::optional<Fabric> read_ibdiagnet_cabling(OpenFolder& folder) {
  auto cabling = read_diagnosed_cabling(folder);
  if (!cabling) return std::nullopt;
  return std::move(cabling->database.fabric);
}

std::optional<RoutingDumps> read_ibdiagnet_folder(OpenFolder& folder) {
  auto cabling = read_diagnosed_cabling(folder);
  if (!cabling) return std::nullopt;
  RoutingDumps dumps(std::move(cabling->database.fabric));
  if (!folder.open({"ibdiagnet2.fdbs", "ibdiagnet.fdbs", "ibdiagnet2.far"})) {
    throw std::runtime_error(folder.name() +
                             " has no ibdiagnet2.fdbs or ibdiagnet2.far; run ibdiagnet with -r");
  }
  read_forwarding(folder.file(), cabling->source, dumps);
  note_adaptive_routing(folder, cabling->database.adaptive_switches, dumps);
  read_diagnosed_lanes(folder, cabling->source.states_lmc, dumps);  // only the database has either

  dumps.has_multicast = folder.open({"ibdiagnet2.mcfdbs", "ibdiagnet.mcfdbs"});
  if (!dumps.has_multicast) {
    dumps.not_checked.emplace_back("Multicast is not checked: ibdiagnet2.mcfdbs is missing.");
    return dumps;
  }
  read_mcfdbs(folder.lines(), cabling->source, dumps);
  if (!dumps.tables.multicast.empty()) {
    dumps.not_checked.emplace_back("Multicast groups are taken to be on SL 0.");
  }
  return dumps;
}

}  // namespace osmlash::dump
