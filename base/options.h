// The osmlash.KEY=VALUE words of event_plugin_options.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"

namespace osmlash {

enum class Clients : std::uint8_t { AnySl, PathSl };
enum class PartitionPolicy : std::uint8_t { Repair, Warn, Off };

struct Options {
  unsigned max_vls = limits::max_data_vls;
  unsigned threads = 0;            // 0: as many as there are cores, up to a limit
  std::optional<Clients> clients;  // any-sl unless chosen
  PartitionPolicy partitions = PartitionPolicy::Repair;
  bool loopback = true;
  std::string status_dir;  // empty: OpenSM's cache folder
  std::string drain;       // empty: a file in that folder
  std::string jobs;        // empty: routes follow no jobs
  std::string plan;        // empty: the cabling is compared with no plan
  std::chrono::seconds flap_hold = limits::default_flap_hold;  // 0: no cable is held
};

// As they were written, by key.
using OptionValues = std::map<std::string, std::string>;

struct ParsedOptions {
  Options options;
  OptionValues values;
  std::vector<std::string> complaints;  // one per bad word, which is otherwise ignored
};

// Words that do not start with "osmlash." belong to other plugins. A key with a bad value keeps the
// one that it has in `in_force`.
ParsedOptions parse_options(std::string_view text, const OptionValues& in_force = {});

// The event_plugin_options of an opensm.conf, as OpenSM reads it. None unless it loads osmlash.
std::optional<std::string> plugin_options_in(const std::string& conf);

std::string_view name_of(Clients clients);
std::string_view name_of(PartitionPolicy policy);

}  // namespace osmlash
