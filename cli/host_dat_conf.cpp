#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "base/files.h"
#include "base/text.h"
#include "cli/host_commands.h"
#include "loopback/dat_conf.h"

namespace osmlash {
namespace {

namespace fs = std::filesystem;

void tell(std::string_view message) { fmt::print(stderr, "osmlash: {}\n", printable(message)); }

// No backup is ever overwritten: the first may be the only copy of a file that someone wrote.
fs::path back_up(const fs::path& file) {
  fs::path backup = file.string() + ".bak";
  for (unsigned n = 1; exists(symlink_status(backup)); ++n) {
    backup = fmt::format("{}.bak.{}", file.string(), n);
  }
  std::error_code failure;
  if (!copy_file(file, backup, failure)) {
    throw std::system_error(failure, fmt::format("cannot keep a backup as {}", backup.string()));
  }
  return backup;
}

void replace(fs::path file, const std::string& text) {
  std::string backup_note;
  if (exists(file)) {
    if (!is_regular_file(file)) throw std::runtime_error(file.string() + " is not a regular file");
    if (is_symlink(file)) file = canonical(file);
    if (file_size(file) == text.size() && read_file(file, text.size()) == text) {
      tell(file.string() + " is up to date");
      return;
    }
    backup_note = "; the old file is " + back_up(file).string();
  }
  write_file_atomically(file, text);
  tell("wrote " + file.string() + backup_note);
}

}  // namespace

Exit run_dat_conf(const DatConfArguments& arguments) {
  auto [ports, problems] = loopback::list_local_ports();
  const bool has_adapter = !ports.empty();
  const loopback::DatConf conf = make_dat_conf(
      arguments.version == "1.2" ? loopback::DatVersion::V1_2 : loopback::DatVersion::V2_0,
      std::move(ports), loopback::list_ipoib_netdevs(arguments.net_folder));
  for (const std::string& problem : problems) tell(problem);
  for (const std::string& warning : conf.warnings) tell("warning: " + warning);
  if (conf.entries.empty()) {
    tell(fmt::format("nothing to write: {}",
                     has_adapter ? "no provider serves this host's ports" : no_adapter_message));
    return Exit::Findings;
  }
  for (const std::string& library : conf.missing_libraries()) {
    tell(fmt::format("warning: {} is not installed, so the entries that name it will not open",
                     library));
  }
  if (arguments.output) {
    replace(*arguments.output, conf.text());
  } else {
    fmt::print("{}", conf.text());
  }
  return problems.empty() ? Exit::Sound : Exit::Findings;
}

}  // namespace osmlash
