#include "cli/operate/plugin_link.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <thread>

#include "base/local_socket.h"
#include "fabric/io/node_names.h"

namespace osmlash::operate {
namespace {

std::string as_text(const Message& message) {
  return message.dump(2, ' ', false, Message::error_handler_t::replace);
}

// Who asks, for the history.
std::string user_name() {
  if (const char* name = std::getenv("SUDO_USER")) return name;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_name : std::to_string(getuid());
}

}  // namespace

std::vector<std::filesystem::path> instance_files(const std::filesystem::path& folder,
                                                  std::string_view stem,
                                                  std::string_view extension) {
  std::vector<std::filesystem::path> files;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    const std::string name = entry.path().stem();
    if (entry.path().extension() != extension) continue;
    if (name == stem || name.starts_with(fmt::format("{}-0x", stem))) {
      files.push_back(absolute(entry.path()));
    }
  }
  if (failure) throw std::system_error(failure, "cannot read the cache folder " + folder.string());
  std::ranges::sort(files, {}, [](const auto& file) { return file.stem(); });
  return files;
}

bool is_chosen(const Arguments& arguments, const std::string& port_guid) {
  return !arguments.port_guid || hex_of(Guid{*arguments.port_guid}) == port_guid;
}

Message parse_message(std::string_view text) {
  constexpr int deepest = 16;  // copying JSON is recursive
  return Message::parse(
      text, [](int depth, Message::parse_event_t, Message&) { return depth < deepest; });
}

void print_json(const Message& message) { fmt::print("{}\n", as_text(message)); }

PluginLink::PluginLink(const Arguments& arguments)
    : arguments_(arguments),
      deadline_(std::chrono::steady_clock::now() + std::chrono::seconds(arguments.wait)) {
  std::vector<std::string> masters;
  std::filesystem::path chosen;
  bool has_standby = false;
  for (const std::filesystem::path& file :
       instance_files(arguments.cache_dir, "osmlash", ".control")) {
    const std::string name = file.stem();
    const std::size_t dash = name.find('-');
    if (dash != std::string::npos && !is_chosen(arguments, name.substr(dash + 1))) continue;
    if (is_abandoned_socket(file)) continue;
    socket_ = file;
    const Message hello = ask("hello");
    if (!is_chosen(arguments, hello.at("port_guid"))) continue;
    if (!hello.at("master").get<bool>()) {
      has_standby = true;
      continue;
    }
    masters.push_back(hello.at("port_guid"));
    entries_moved_ = hello.at("entries_moved");
    chosen = file;
  }
  socket_ = chosen;
  if (masters.size() == 1) return;
  if (!masters.empty()) {
    throw std::runtime_error(fmt::format("several subnets are managed here; add --guid {}",
                                         fmt::join(masters, " or --guid ")));
  }
  if (has_standby) {
    throw std::runtime_error(
        "this opensm is not the master; run the command on the master's host, which sminfo names");
  }
  throw std::runtime_error(
      fmt::format("no opensm with the plugin runs {}with the cache folder {}; see `osmlash status`",
                  arguments.port_guid ? "on that port " : "", arguments.cache_dir.string()));
}

Message PluginLink::ask(const char* command, const std::vector<std::string>& places) const {
  std::string text;
  try {
    text = ask_socket(socket_,
                      as_text({{"command", command},
                               {"places", places},
                               {"force", arguments_.force},
                               {"dry_run", arguments_.dry_run},
                               {"user", user_name()},
                               {"reason", arguments_.reason}}),
                      deadline_);
  } catch (const std::system_error& problem) {
    const bool denied = problem.code() == std::errc::permission_denied;
    throw std::runtime_error(fmt::format("no answer from opensm at {}{}", problem.what(),
                                         denied ? "; run this as opensm's user" : ""));
  }
  Message answer = Message::parse(text, nullptr, false);
  if (!answer.is_object()) throw std::runtime_error("no answer from opensm at " + socket_.string());
  if (answer.contains("error")) throw std::runtime_error(answer.at("error").get<std::string>());
  return answer;
}

Message PluginLink::sweep(const char* command) const {
  constexpr auto pause = limits::file_poll_period / 5;
  const std::uint64_t ticket = ask(command).at("ticket");
  for (;;) {
    std::this_thread::sleep_for(pause);
    Message outcome = ask("outcome");
    if (outcome.at("served") >= ticket) {
      outcome["entries_moved"] = outcome.at("entries_moved").get<std::uint64_t>() - entries_moved_;
      return outcome;
    }
    if (std::chrono::steady_clock::now() + 3 * pause >= deadline_) {
      throw std::runtime_error(
          "opensm has not swept in time, so this is not in force yet; its next heavy sweep takes "
          "it up. Is sweeping off?");
    }
  }
}

}  // namespace osmlash::operate
