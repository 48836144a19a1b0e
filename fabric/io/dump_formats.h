// Each file of a dump folder. Readers throw std::runtime_error, starting "FILE:LINE: ".
#pragma once

#include <functional>
#include <map>
#include <ostream>
#include <string>

#include "fabric/io/dumps.h"
#include "fabric/io/scanner.h"
#include "fabric/io/text_stream.h"

namespace osmlash::dump {

inline constexpr std::string_view subnet_file = "opensm-subnet.lst";
inline constexpr std::string_view lfts_file = "opensm-lfts.dump";
inline constexpr std::string_view fdbs_file = "opensm.fdbs";
inline constexpr std::string_view mcfdbs_file = "opensm.mcfdbs";
inline constexpr std::string_view sl2vl_file = "opensm-sl2vl.dump";
inline constexpr std::string_view lanes_file = "osmlash-lanes.dump";
inline constexpr std::string_view ibdmchk_path_sl_file = "ibdmchk.psl";
inline constexpr std::string_view ibdmchk_sl2vl_file = "ibdmchk.slvl";

// Opens the named file, or gives nothing if there is no such file.
using Source = std::function<std::optional<TextStream>(std::string_view name)>;
// `folder` is for messages only.
RoutingDumps parse_folder(const Source& source, const std::filesystem::path& folder);

// The files know a node only by its cables.
bool has_cable(const Node& node);

struct Routing {
  const Fabric& fabric;
  const SwitchGraph& graph;
  const Tables& tables;

  bool is_listed(SwitchId sw) const { return has_cable(fabric.nodes[graph.switches[sw].node]); }
};

// Finds what a file names by GUID, or throws at the current line.
class GuidIndex {
 public:
  explicit GuidIndex(const Fabric& fabric, std::string_view cabling_file = subnet_file);
  NodeId node(const Lines& lines, std::optional<std::uint64_t> guid) const;
  NodeId switch_node(const Lines& lines, std::optional<std::uint64_t> guid) const;
  std::optional<PortRef> end_port(Guid guid) const;

 private:
  const Fabric& fabric_;
  std::string_view cabling_file_;
  std::map<Guid, NodeId> nodes_;
  std::map<Guid, PortRef> end_ports_;
};

Fabric read_subnet(TextStream& file);
void write_subnet(std::ostream& out, const Routing& routing);

// The file that the fabric came from.
struct Cabling {
  std::string file;
  bool states_lmc = false;  // else it follows from the LIDs that are routed
  std::optional<TextStream::Time> last_written{};
};

// Takes any form of the forwarding tables. Of several private ones, only the first counts.
void read_forwarding(TextStream& file, const Cabling& cabling, RoutingDumps& dumps);
// Of the switches in ibdiagnet2.far, those with an entry that is not static.
std::size_t count_adaptive_tables(Lines lines);
void write_lfts(std::ostream& out, const Routing& routing);
void write_fdbs(std::ostream& out, const Routing& routing);

// Every group is on SL 0.
void read_mcfdbs(Lines lines, const Cabling& cabling, RoutingDumps& dumps);
void write_mcfdbs(std::ostream& out, const Routing& routing);

void read_sl2vl(Lines lines, RoutingDumps& dumps);
// False if the file has no table.
bool read_ibdmchk_sl2vl(Lines lines, RoutingDumps& dumps);
void read_ibdmchk_path_sls(Lines lines, RoutingDumps& dumps);
void write_ibdmchk_sl2vl(std::ostream& out, const Routing& routing);
void write_ibdmchk_path_sls(std::ostream& out, const Routing& routing);

// Our own file, with all that OpenSM's leave out. Returns false, and changes nothing, if it was
// written for other forwarding tables.
bool read_lanes(Lines lines, RoutingDumps& dumps);
void write_lanes(std::ostream& out, const Routing& routing);

// Makes `row`, which has a table for each out-port, that of one more in-port.
void append_in_port(SwitchSl2Vl& sl2vl, const IdVector<PortNumber, Sl2Vl>& row);

}  // namespace osmlash::dump
