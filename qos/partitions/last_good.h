// The last partitions.conf that could be used, kept in memory and in OpenSM's cache folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace osmlash::qos {

// Like read_file, but never waits on a FIFO or a device, and refuses a large file unread.
std::string read_regular_file(const std::filesystem::path& path, std::size_t max_bytes);

class LastGood {
 public:
  // Several OpenSMs may share the folder, so the name tells the `source` and ends in `instance`.
  LastGood(const std::filesystem::path& cache_dir, const std::filesystem::path& source,
           std::string_view instance = "");

  const std::filesystem::path& path() const { return path_; }
  const std::optional<std::string>& text() const { return text_; }
  // Why the stored file could not be used; empty if it could, or if there was none.
  const std::string& damage() const { return damage_; }

  // Throws if the text cannot be stored. It is then kept in memory, and stored by a later call.
  void keep(const std::string& text);

 private:
  std::string load() const;

  std::filesystem::path path_;
  std::optional<std::string> text_;
  std::string damage_;
};

}  // namespace osmlash::qos
