// The osmlash.KEY=VALUE words of event_plugin_options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"

namespace osmlash {

enum class Clients : std::uint8_t { Auto, AnySl, PathSl };
enum class PartitionPolicy : std::uint8_t { Repair, Warn, Off };

struct Options {
  unsigned max_vls = limits::max_data_vls;
  unsigned threads = 0;            // 0: as many as there are cores, up to a limit
  std::optional<Clients> clients;  // any-sl unless chosen
  PartitionPolicy partitions = PartitionPolicy::Repair;
  bool loopback = true;
  std::string status_dir;  // empty: OpenSM's cache folder
};

struct ParsedOptions {
  Options options;
  std::vector<std::string> complaints;  // one per bad word, which is otherwise ignored
};

// Words that do not start with "osmlash." belong to other plugins.
ParsedOptions parse_options(std::string_view text);

std::string_view name_of(Clients clients);

}  // namespace osmlash
