// The folder into which OpenSM dumps its tables, and the plugin or `route --out` the lanes.
#include <fmt/core.h>

#include <algorithm>

#include "fabric/io/dump_folder.h"

namespace osmlash::dump {
namespace {

bool uses_several_sls(const PathSls& sls) {
  return std::ranges::any_of(sls.by_groups, [](Sl sl) { return sl != Sl{0}; });
}

void do_without_lanes(OpenFolder& folder, RoutingDumps& dumps, std::string_view reason) {
  dumps.not_checked.push_back(fmt::format(
      "Path SLs, multicast SLs and the VLs that links operate are not checked, and all traffic "
      "is taken to be on SL 0: {} {}. The osmlash plugin writes it, for any routing engine, when "
      "opensm runs with -D 0x43.",
      lanes_file, reason));
  dumps.has_sl2vl = folder.open(sl2vl_file);
  if (dumps.has_sl2vl) {
    read_sl2vl(folder.lines(), dumps);
    admit_every_vl(dumps);
  } else {
    dumps.not_checked.push_back(fmt::format(
        "SL2VL tables are not checked, and every SL is taken to be on VL 0: {} is missing.",
        sl2vl_file));
  }
}

}  // namespace

std::optional<Fabric> read_opensm_cabling(OpenFolder& folder) {
  if (!folder.open({subnet_file, "osm-subnet.lst", "subnet.lst"})) return std::nullopt;
  return read_subnet(folder.file());
}

std::optional<RoutingDumps> read_opensm_folder(OpenFolder& folder) {
  auto fabric = read_opensm_cabling(folder);
  if (!fabric) return std::nullopt;
  RoutingDumps dumps(std::move(*fabric));
  const Cabling cabling{folder.file().name(), false, folder.file().last_written()};
  if (!folder.open({lfts_file, fdbs_file, "osm.fdbs"})) {
    throw std::runtime_error(
        fmt::format("{} has no {} or {}; {}", folder.name(), lfts_file, fdbs_file, how_to_dump));
  }
  read_forwarding(folder.file(), cabling, dumps);

  dumps.has_multicast = folder.open({mcfdbs_file, "osm.mcfdbs"});
  if (dumps.has_multicast) {
    read_mcfdbs(folder.lines(), cabling, dumps);
  } else {
    dumps.not_checked.push_back(
        fmt::format("Multicast is not checked: {} is missing.", mcfdbs_file));
  }

  const bool has_lanes = folder.open(lanes_file);
  if (!has_lanes || !read_lanes(folder.lines(), dumps)) {
    do_without_lanes(folder, dumps, has_lanes ? "belongs to another routing" : "is missing");
    return dumps;
  }
  dumps.has_path_sls = dumps.has_sl2vl = true;
  if (dumps.tables.sl2vl.switches.empty() && uses_several_sls(dumps.tables.path_sls)) {
    dumps.not_checked.emplace_back(
        "Paths use several SLs, but OpenSM set no SL2VL table that keeps them apart. Every SL is "
        "taken to be on VL 0; the tables that the devices hold are not checked.");
  }
  return dumps;
}

}  // namespace osmlash::dump
