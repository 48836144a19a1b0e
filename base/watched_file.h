// A file that an operator or a script edits while the daemon runs. Any thread may use it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>

namespace osmlash {

class WatchedFile {
 public:
  struct Content {
    std::filesystem::path path;
    std::string text;
    std::string problem;  // why there is no text, as a sentence that names the file
    bool is_missing = false;
    bool operator==(const Content&) const = default;
  };

  explicit WatchedFile(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  // Reads this file now, and watches it from now on. An empty path stands for an empty file.
  void follow(const std::filesystem::path& path);
  // Reads the file if it has changed and then stood still since the call before, so that a burst of
  // writes counts once; or if it has kept changing for several calls. Returns whether that gave
  // other content.
  bool poll();
  // As last read. It does no I/O and waits for none, so it suits a caller that holds a lock.
  Content content() const;

 private:
  struct Stamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
    bool operator==(const Stamp&) const = default;
  };
  static constexpr unsigned most_restless_polls = 4;

  static Stamp stamp_of(const std::filesystem::path& path);
  bool load(const std::filesystem::path& path);

  const std::size_t max_bytes_;
  std::mutex reading_;  // guards the stamps, and orders the reads
  Stamp loaded_{};
  Stamp seen_{};
  unsigned restless_polls_ = 0;
  mutable std::mutex mutex_;
  Content content_;  // written under both
};

}  // namespace osmlash
