// An input is a jobs file. It stays within the limits, and its names read back as themselves.
#include <cstdint>
#include <cstdlib>

#include "base/limits.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/jobs_file.h"
#include "tests/fuzz_topology/refusal.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace osmlash;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto file = unless_refused([&] { return parse_jobs(text, "f"); });
  if (!file) return 0;
  std::size_t count = 0;
  for (const ListedJob& job : file->jobs) {
    count += job.servers.size();
    if (expand_hostlist(job.servers.back(), 1) != std::vector{job.servers.back()}) std::abort();
  }
  if (count > limits::max_job_members) std::abort();
  return 0;
}
