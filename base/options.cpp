#include "base/options.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <sstream>
#include <stdexcept>

#include "base/text.h"

namespace osmlash {
namespace {

constexpr std::array<std::string_view, 3> client_names{"auto", "any-sl", "path-sl"};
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
    if (!value.starts_with('/')) throw std::invalid_argument("the value must be an absolute path");
    options.status_dir = value;
  } else {
    throw std::invalid_argument(
        "the options are clients, loopback, max_vls, partitions, status_dir and threads");
  }
}

}  // namespace

ParsedOptions parse_options(std::string_view text) {
  constexpr std::string_view prefix = "osmlash.";
  ParsedOptions parsed;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (!word.starts_with(prefix)) continue;
    const std::string_view setting = std::string_view(word).substr(prefix.size());
    const std::size_t equals = setting.find('=');
    try {
      apply(parsed.options, setting.substr(0, equals),
            equals == std::string_view::npos ? "" : setting.substr(equals + 1));
    } catch (const std::invalid_argument& problem) {
      parsed.complaints.push_back(
          fmt::format("ignoring option \"{}\": {}", printable(word), problem.what()));
    }
  }
  return parsed;
}

std::string_view name_of(Clients clients) {
  return client_names.at(static_cast<unsigned>(clients));
}

}  // namespace osmlash
