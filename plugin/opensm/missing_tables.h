// The devices that do not hold the tables that were checked. While there is one, the guarantee is
// void. The log, the status files and the decision to sweep again all come from this record.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plugin/opensm/feature.h"

namespace osmlash {

enum class TableKind : std::uint8_t { Forwarding, Sl2Vl, Arbitration };

std::string_view name_of(TableKind kind);

struct LackingDevice {
  std::string name;  // anybody's text
  std::set<TableKind> tables;
  bool refused = false;  // it said no to some; otherwise they just did not arrive

  std::vector<std::string_view> table_names() const;
};

using LackingDevices = std::map<Guid, LackingDevice>;

// A sentence for each of the first few, and one for the rest.
std::vector<std::string> describe(const LackingDevices& devices);

// For the sweeper thread.
class MissingTables {
 public:
  explicit MissingTables(const Daemon& daemon) : daemon_(daemon) {}

  // As of the last sweep that sent tables.
  const LackingDevices& devices() const { return devices_; }

  // A sweep adds what it finds, and then concludes, which logs the result.
  void add(const osm_node_t& node, TableKind kind, bool refused = false);
  void conclude();

  // At the end of a sweep: makes the next periodic one heavy if there is anything left to send.
  void ask_for_retry() const;

 private:
  const Daemon& daemon_;
  LackingDevices devices_;
  LackingDevices found_;
  unsigned failed_sweeps_ = 0;
};

}  // namespace osmlash
