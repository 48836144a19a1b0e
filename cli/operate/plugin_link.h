// Reaches the plugin in the right opensm. operations/commands.h has the other side.
#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <string_view>

#include "cli/operate/operate.h"

namespace osmlash::operate {

using Message = nlohmann::ordered_json;

// STEM.EXTENSION and every STEM-0xGUID.EXTENSION in the folder, in order.
std::vector<std::filesystem::path> instance_files(const std::filesystem::path& folder,
                                                  std::string_view stem,
                                                  std::string_view extension);
// Whether --guid, if it was given, is this one.
bool is_chosen(const Arguments& arguments, const std::string& port_guid);
// Throws Message::exception. What is nested too deeply to be ours is left out.
Message parse_message(std::string_view text);
void print_json(const Message& message);

// Each call throws std::runtime_error if the plugin refuses it, or once --wait has run out.
class PluginLink {
 public:
  // To the one master in the cache folder, or to the opensm that --guid names.
  explicit PluginLink(const Arguments& arguments);

  Message ask(const char* command, const std::vector<std::string>& places = {}) const;
  // Asks for a "sweep" or a "rebalance" and gives its outcome, in which "entries_moved" counts from
  // when this link was made.
  Message sweep(const char* command) const;

 private:
  const Arguments& arguments_;
  std::chrono::steady_clock::time_point deadline_;
  std::filesystem::path socket_;
  std::uint64_t entries_moved_ = 0;
};

}  // namespace osmlash::operate
