#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "base/descriptor.h"

namespace osmlash {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::system_error failure(std::string_view action, const std::filesystem::path& path, int code) {
  return {code, std::generic_category(), fmt::format("cannot {} {}", action, path.string())};
}

// A writer locks its draft, so one without a lock is that of a writer that was killed.
void remove_abandoned_drafts(const std::filesystem::path& stem) {
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(absolute(stem).parent_path(), ignored)) {
    if (!entry.path().filename().string().starts_with(stem.filename().string())) continue;
    const Descriptor draft(
        open(entry.path().c_str(), O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
    if (flock(draft.get(), LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
  }
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw failure("read", path, errno);
  const auto require_within_limit = [&](std::size_t size) {
    if (size <= max_bytes) return;
    throw std::runtime_error(
        fmt::format("{} is larger than the limit of {} bytes", path.string(), max_bytes));
  };
  // A pipe tells no size, so the count goes on while reading.
  struct stat status {};
  if (fstat(fileno(file.get()), &status) == 0)
    require_within_limit(static_cast<std::size_t>(status.st_size));
  std::string content;
  content.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    require_within_limit(content.size() + count);
    content.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw failure("read", path, errno);
  return content;
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  // An unguessable name, because root may be writing into a folder that others can write to.
  const std::string stem = path.string() + ".draft-";
  remove_abandoned_drafts(stem);
  std::string draft = stem + "XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) throw failure("write", path, errno);
  flock(descriptor, LOCK_EX | LOCK_NB);
  struct stat old {};
  const mode_t mode = stat(path.c_str(), &old) == 0 ? old.st_mode & 0777 : 0644;
  const File file(fdopen(descriptor, "wb"));
  const bool written =
      file && fchmod(descriptor, mode) == 0 &&
      std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
      std::fflush(file.get()) == 0 && fsync(descriptor) == 0 &&
      std::rename(draft.c_str(), path.c_str()) == 0;
  if (written) return;
  const int code = errno;
  if (!file) close(descriptor);
  unlink(draft.c_str());
  throw failure("write", path, code);
}

}  // namespace osmlash
