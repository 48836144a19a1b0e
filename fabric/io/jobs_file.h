// The file with a running job on each line, as `squeue -h -t R -o '%i: %N'` prints it:
//
//   [ID:] SERVERS... [tp=N] [dp=N] [pp=N] [ep=N] [storage=SERVERS]
//
// A line with nothing but storage= names the storage of all jobs that name none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/job.h"

namespace osmlash {

inline constexpr std::size_t max_job_id_bytes = 64;

struct ListedJob {
  std::size_t line = 0;
  std::string hostlist;              // as written
  std::vector<std::string> servers;  // each once, in the order of their ranks
  std::string id{};
  ParallelLayout layout{};
  std::vector<std::string> storage{};
};

struct JobsFile {
  std::string name;
  std::vector<ListedJob> jobs;
  bool may_be_cut = false;  // it ends in the last job's last server, without a line end
  std::vector<std::string> storage{};
  std::size_t storage_line = 0;
};

// Empty lines and all after a '#' are skipped. Throws std::runtime_error, starting "FILE:LINE: ".
JobsFile parse_jobs(std::string_view text, std::string file_name);

}  // namespace osmlash
