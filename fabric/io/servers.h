// Finds the ports that the jobs of a jobs file run on.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "fabric/fabric.h"
#include "fabric/io/jobs_file.h"
#include "fabric/job.h"

namespace osmlash {

struct Placement {
  // Of one line, the servers that the fabric lacks.
  struct Absence {
    std::string first_server;
    std::string warning;  // starts "FILE:LINE: "
  };

  // Those with a rail of two ports or more. Jobs that share a server share its ports.
  std::vector<Job> jobs;
  std::vector<std::size_t> listed_as;  // for each, its index among the file's jobs
  std::vector<Absence> absences;
};

// A server is the first word of a node description. Its ports are in the order of hosts_by_name.
class Servers {
 public:
  explicit Servers(const Fabric& fabric);

  // As parse_jobs, but also refuses a file that `place` would, or that ends in half a name.
  JobsFile read_jobs(std::string_view text, std::string file_name) const;
  // A job goes without its absent servers. Throws std::runtime_error, starting "FILE:LINE: ", if
  // the jobs have too many ports.
  Placement place(const JobsFile& file) const;

 private:
  std::unordered_map<std::string, std::vector<Guid>> ports_;
};

}  // namespace osmlash
