// Fabrics as text: the output of ibnetdiscover (also with -p) or iblinkinfo, opensm-subnet.lst,
// ibdiagnet2.db_csv, and ibsim's short form.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "fabric/fabric.h"

namespace osmlash {

// Nodes keep the order of the file. A LID that is not a unicast LID reads as none. Lines that are
// no part of a dump, such as a shell prompt, are skipped. Throws std::runtime_error, starting
// "FILE:LINE: ", if the text is cut short, contradicts itself or describes no node.
Fabric parse_topology(std::string_view text, std::string_view file_name);
Fabric read_topology_file(const std::filesystem::path& path);

// In the form of ibnetdiscover, which ibsim loads.
std::string format_topology(const Fabric& fabric);

}  // namespace osmlash
