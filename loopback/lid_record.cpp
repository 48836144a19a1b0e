#include "loopback/lid_record.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "base/files.h"
#include "base/limits.h"
#include "loopback/lids.h"

namespace osmlash::loopback {
namespace {

// The first line. Each further line is a port GUID and a base LID.
constexpr std::string_view format_name = "osmlash-loopback";
constexpr unsigned format_version = 1;

}  // namespace

LidRecord read_lid_record(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return {};
  std::istringstream words(read_file(file, limits::max_lid_record_bytes));
  std::string name;
  unsigned version = 0;
  if (!(words >> name >> version) || name != format_name || version != format_version) {
    throw std::runtime_error(fmt::format("{} does not start with \"{} {}\"", file.string(),
                                         format_name, format_version));
  }
  LidRecord record;
  while (!(words >> std::ws).eof()) {
    std::uint64_t guid = 0;
    std::uint16_t lid = 0;
    if (!(words >> std::hex >> guid >> std::dec >> lid) || !is_unicast(Lid{lid})) {
      throw std::runtime_error(
          fmt::format("{} has an entry that is not a GUID and a LID", file.string()));
    }
    record[Guid{guid}] = Lid{lid};
  }
  return record;
}

void write_lid_record(const std::filesystem::path& file, const LidRecord& record) {
  std::string text = fmt::format("{} {}\n", format_name, format_version);
  for (const auto& [guid, lid] : record) text += fmt::format("{:#018x} {}\n", raw(guid), raw(lid));
  write_file_atomically(file, text);
}

}  // namespace osmlash::loopback
