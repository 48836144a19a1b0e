#include "qos/partitions/last_good.h"

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>

#include "base/files.h"
#include "base/limits.h"
#include "qos/partitions/words.h"

namespace osmlash::qos {
namespace {

namespace fs = std::filesystem;

// FNV-1a, which unlike std::hash is the same in every release.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return sum;
}

// The stored file is this comment line, and then the operator's bytes.
std::string header_for(std::string_view text) {
  return fmt::format("# osmlash last good partitions.conf, format 1, checksum {:016x}",
                     checksum(text));
}

}  // namespace

std::string read_regular_file(const fs::path& path, std::size_t max_bytes) {
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  if (!failure && !fs::is_regular_file(status)) {
    throw std::runtime_error(fmt::format("{} is not a regular file", path.string()));
  }
  if (const std::uintmax_t size = fs::file_size(path, failure); !failure && size > max_bytes) {
    throw std::runtime_error(
        fmt::format("{} has {} bytes; the limit is {}", path.string(), size, max_bytes));
  }
  return read_file(path, max_bytes);
}

LastGood::LastGood(const fs::path& cache_dir, const fs::path& source, std::string_view instance)
    : path_(cache_dir / fmt::format("osmlash-partitions-{:016x}{}.last-good",
                                    checksum(source.lexically_normal().string()), instance)) {
  std::error_code unreachable;
  if (!fs::exists(path_, unreachable)) return;
  try {
    text_ = load();
  } catch (const std::runtime_error& problem) {
    damage_ = problem.what();
  }
}

std::string LastGood::load() const {
  const std::string stored =
      read_regular_file(path_, header_for("").size() + 1 + limits::max_partitions_bytes);
  const auto [header, text] = cut(stored, '\n');
  if (!text || header != header_for(*text)) {
    throw std::runtime_error(fmt::format("{} is damaged: its checksum is wrong", path_.string()));
  }
  return std::string(*text);
}

void LastGood::keep(const std::string& text) {
  text_ = text;
  damage_.clear();
  try {
    if (load() == text) return;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): so it is written anew
  }
  write_file_atomically(path_, header_for(text) + "\n" + text);
}

}  // namespace osmlash::qos
