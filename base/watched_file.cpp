#include "base/watched_file.h"

#include <sys/stat.h>

#include <utility>

#include "base/files.h"

namespace osmlash {

void WatchedFile::follow(const std::filesystem::path& path) {
  const std::lock_guard lock(reading_);
  load(path);
}

bool WatchedFile::poll() {
  const std::lock_guard lock(reading_);
  const std::filesystem::path path = content_.path;
  const Stamp now = stamp_of(path);
  const Stamp before = std::exchange(seen_, now);
  if (now == loaded_) return false;
  // A file that is rewritten in place is empty for a moment, and one that is made anew is missing.
  const bool seems_whole = now.size > 0 || (now.inode != 0 && now.inode != before.inode);
  const bool is_overdue = ++restless_polls_ >= most_restless_polls && seems_whole;
  return (now == before || is_overdue) && load(path);
}

WatchedFile::Content WatchedFile::content() const {
  const std::lock_guard lock(mutex_);
  return content_;
}

WatchedFile::Stamp WatchedFile::stamp_of(const std::filesystem::path& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return {};
  return {facts.st_ino, facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
}

bool WatchedFile::load(const std::filesystem::path& path) {
  loaded_ = seen_ = stamp_of(path);
  restless_polls_ = 0;
  Content fresh{path, "", ""};
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (exists(status) && !is_regular_file(status)) {
    fresh.problem = path.string() + " is not a regular file";  // opening a pipe could block
  } else if (!path.empty()) {
    try {
      fresh.text = read_file(path, max_bytes_);
    } catch (const std::runtime_error& problem) {
      fresh.problem = problem.what();
      fresh.is_missing = status.type() == std::filesystem::file_type::not_found;
    }
  }
  if (fresh == content_) return false;
  const std::lock_guard lock(mutex_);
  content_ = std::move(fresh);
  return true;
}

}  // namespace osmlash
