#include "plugin/opensm/instance.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace osmlash {

Instance::Instance(const std::filesystem::path& cache_dir, Guid port)
    : port_(fmt::format("{:#018x}", raw(port))) {
  namespace fs = std::filesystem;
  const fs::path marker = cache_dir / fmt::format("osmlash-{}.instance", port_);
  std::error_code ignored;
  const bool is_known = fs::exists(marker, ignored);
  if (!is_known && takes_plain_names(cache_dir / "osmlash.lock")) return;
  suffix_ = "-" + port_;
  if (is_known) return;
  // What was stored under the plain names may be ours.
  for (const fs::directory_entry& entry : fs::directory_iterator(cache_dir, ignored)) {
    const std::string name = entry.path().filename();
    const bool is_partitions = name.starts_with("osmlash-partitions") &&
                               name.ends_with(".last-good") && name.find("-0x") == name.npos;
    if (is_partitions || name == "osmlash-loopback-lids") {
      fs::copy_file(entry.path(), own(entry.path()), ignored);
    }
  }
  std::ofstream(marker) << "The opensm on this port adds " << suffix_ << " to its file names.\n";
}

Instance::~Instance() {
  if (lock_ >= 0) close(lock_);
}

// Also where no lock can be had, and beside a second opensm on our own port, which cannot last.
bool Instance::takes_plain_names(const std::filesystem::path& lock_file) {
  lock_ = open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (lock_ < 0) return true;
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0) {
    [[maybe_unused]] const ssize_t written = pwrite(lock_, port_.data(), port_.size(), 0);
    return true;
  }
  if (errno != EWOULDBLOCK) return true;
  std::string holder(port_.size(), ' ');
  return pread(lock_, holder.data(), holder.size(), 0) > 0 && holder == port_;
}

std::filesystem::path Instance::own(const std::filesystem::path& file) const {
  return file.parent_path() / (file.stem().string() + suffix_ + file.extension().string());
}

}  // namespace osmlash
