// The LIDs that the plugin has given, kept so that a port gets the same one after a reboot.
#pragma once

#include <filesystem>
#include <map>

#include "fabric/ids.h"

namespace osmlash::loopback {

using LidRecord = std::map<Guid, Lid>;

// Empty if there is no such file. Throws std::runtime_error if it is damaged.
LidRecord read_lid_record(const std::filesystem::path& file);

void write_lid_record(const std::filesystem::path& file, const LidRecord& record);

}  // namespace osmlash::loopback
