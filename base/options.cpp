#include "base/options.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <sstream>
#include <stdexcept>

#include "base/text.h"

namespace osmlash {
namespace {

constexpr std::array<std::string_view, 2> client_names{"any-sl", "path-sl"};
constexpr std::array<std::string_view, 3> partition_names{"repair", "warn", "off"};
constexpr std::array<std::string_view, 2> switch_names{"off", "on"};

template <class T, std::size_t N>
T choice(std::string_view value, const std::array<std::string_view, N>& names) {
  for (std::size_t i = 0; i < N; ++i) {
    if (names[i] == value) return static_cast<T>(i);
  }
  throw std::invalid_argument(fmt::format("the value must be one of {}", fmt::join(names, ", ")));
}

unsigned number(std::string_view value, unsigned low, unsigned high) {
  unsigned result = 0;
  const char* last = value.data() + value.size();
  const auto [end, error] = std::from_chars(value.data(), last, result);
  if (error != std::errc{} || end != last || result < low || result > high) {
    throw std::invalid_argument(fmt::format("the value must be a number from {} to {}", low, high));
  }
  return result;
}

std::string absolute_path(std::string_view value) {
  if (!value.starts_with('/')) throw std::invalid_argument("the value must be an absolute path");
  return std::string(value);
}

void apply(Options& options, std::string_view key, std::string_view value) {
  if (key == "max_vls") {
    options.max_vls = number(value, 1, limits::max_data_vls);
  } else if (key == "threads") {
    options.threads = number(value, 0, limits::max_threads);
  } else if (key == "clients") {
    options.clients = choice<Clients>(value, client_names);
  } else if (key == "partitions") {
    options.partitions = choice<PartitionPolicy>(value, partition_names);
  } else if (key == "loopback") {
    options.loopback = choice<bool>(value, switch_names);
  } else if (key == "status_dir") {
    options.status_dir = absolute_path(value);
  } else if (key == "drain") {
    options.drain = absolute_path(value);
  } else if (key == "jobs") {
    options.jobs = absolute_path(value);
  } else if (key == "plan") {
    options.plan = absolute_path(value);
  } else if (key == "flap_hold") {
    options.flap_hold = std::chrono::seconds(number(value, 0, limits::max_flap_hold.count()));
  } else {
    throw std::invalid_argument(
        "the options are clients, drain, flap_hold, jobs, loopback, max_vls, partitions, plan, "
        "status_dir and threads");
  }
}

std::string unquoted_rest(std::istream& line) {
  std::string value;
  std::getline(line >> std::ws, value);
  value.erase(value.find_last_not_of(" \t\r") + 1);
  const bool quoted =
      value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

ParsedOptions parse_options(std::string_view text, const OptionValues& in_force) {
  constexpr std::string_view prefix = "osmlash.";
  ParsedOptions parsed;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (!word.starts_with(prefix)) continue;
    const std::size_t equals = std::min(word.find('='), word.size());
    const std::string key = word.substr(prefix.size(), equals - prefix.size());
    const std::string value = word.substr(std::min(equals + 1, word.size()));
    try {
      apply(parsed.options, key, value);
      parsed.values[key] = value;
    } catch (const std::invalid_argument& problem) {
      parsed.complaints.push_back(
          fmt::format("ignoring option \"{}\": {}", printable(word), problem.what()));
      const auto old = in_force.find(key);
      if (old != in_force.end() && parsed.values.insert(*old).second) {
        apply(parsed.options, key, old->second);
      }
    }
  }
  return parsed;
}

std::optional<std::string> plugin_options_in(const std::string& conf) {
  constexpr std::size_t longest_line = 1022;  // OpenSM's buffer
  std::string plugins;
  std::string options;
  std::istringstream lines(conf);
  for (std::string text; std::getline(lines, text);) {
    std::istringstream line(text.substr(0, std::min(text.find('#'), longest_line)));
    std::string key;
    line >> key;
    if (key == "event_plugin_name") plugins = unquoted_rest(line);
    if (key == "event_plugin_options") options = unquoted_rest(line);
  }
  return plugins.find("osmlash") != std::string::npos ? std::optional(options) : std::nullopt;
}

std::string_view name_of(PartitionPolicy policy) {
  return partition_names.at(static_cast<unsigned>(policy));
}

std::string_view name_of(Clients clients) {
  return client_names.at(static_cast<unsigned>(clients));
}

}  // namespace osmlash
