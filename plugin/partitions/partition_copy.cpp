#include "plugin/partitions/partition_copy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace osmlash {
namespace {

[[noreturn]] void close_and_throw(int descriptor, const std::string& what) {
  const int code = errno;
  if (descriptor >= 0) close(descriptor);
  throw std::system_error(code, std::generic_category(), what);
}

int file_in_memory(std::string_view text) {
  const int descriptor = memfd_create("osmlash-partitions", MFD_CLOEXEC);
  if (descriptor < 0 ||
      write(descriptor, text.data(), text.size()) != static_cast<ssize_t>(text.size())) {
    close_and_throw(descriptor, "cannot copy the partitions");
  }
  return descriptor;
}

}  // namespace

PartitionCopy::PartitionCopy(osm_subn_opt_t& options, std::string_view text)
    : options_(options),
      original_(options.partition_config_file),
      descriptor_(file_in_memory(text)),
      path_("/proc/self/fd/" + std::to_string(descriptor_)) {
  if (access(path_.c_str(), R_OK) != 0) {
    close_and_throw(descriptor_, "cannot guard the partitions without " + path_);
  }
}

PartitionCopy::~PartitionCopy() {
  point_opensm_at_original();
  close(descriptor_);
}

void PartitionCopy::replace(std::string_view text) const {
  const int fresh = file_in_memory(text);
  if (dup3(fresh, descriptor_, O_CLOEXEC) < 0) {
    close_and_throw(fresh, "cannot replace the copy of the partitions");
  }
  close(fresh);
}

}  // namespace osmlash
