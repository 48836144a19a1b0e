// The file with a running job on each line, as `squeue -h -t R -o %N` prints it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace osmlash {

struct ListedJob {
  std::size_t line = 0;
  std::string hostlist;              // as written
  std::vector<std::string> servers;  // each once, in the order of their ranks
};

struct JobsFile {
  std::string name;
  std::vector<ListedJob> jobs;
  bool may_be_cut = false;  // it ends in the last job's line, without a line end
};

// Empty lines and all after a '#' are skipped. Throws std::runtime_error, starting "FILE:LINE: ".
JobsFile parse_jobs(std::string_view text, std::string file_name);

}  // namespace osmlash
