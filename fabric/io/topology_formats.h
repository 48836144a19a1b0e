// Each format that describes a fabric. A reader skips the lines that are not in its format, and so
// may find no node. It throws std::runtime_error, starting "FILE:LINE: ".
#pragma once

#include "fabric/fabric.h"
#include "fabric/io/scanner.h"

namespace osmlash::topology {

// ibnetdiscover's usual output, and ibsim's short form.
Fabric read_nodes(Lines lines);
// ibnetdiscover -p.
Fabric read_ports(Lines lines);
// iblinkinfo, with or without --line.
Fabric read_link_info(Lines lines);
// opensm-subnet.lst.
Fabric read_subnet_list(Lines lines);

struct Database {
  Fabric fabric;
  std::optional<std::size_t> adaptive_switches;  // if the file tells
};
// ibdiagnet2.db_csv.
Database read_database(Lines lines);

struct Reading {
  Fabric fabric;
  bool states_lmc = false;
  std::size_t adaptive_switches = 0;
};

// In whichever of these it is. Throws if it is in none.
Reading read_any(std::string_view text, std::string_view file_name);

}  // namespace osmlash::topology
