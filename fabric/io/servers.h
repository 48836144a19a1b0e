// Finds the ports that the jobs of a jobs file run on.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "fabric/io/jobs_file.h"
#include "fabric/job.h"
#include "fabric/switch_graph.h"

namespace osmlash {

struct Placement {
  // Of one line, the servers that the fabric lacks.
  struct Absence {
    std::string first_server;
    std::string warning;  // starts "FILE:LINE: "
  };

  // Those with a rail of two ports or more, or with storage. Jobs that share a server share its
  // ports.
  std::vector<Job> jobs;
  std::vector<std::size_t> listed_as;  // for each, its index among the file's jobs
  std::vector<Job> unconnected;        // the others
  std::vector<Absence> absences;
};

struct Server {
  struct Adapter {
    Guid port = no_adapter;
    std::string name;  // the rest of its description, such as "mlx5_3"
    SwitchId leaf = no_switch;
  };

  std::string name;
  std::vector<Adapter> rails;  // with no_adapter where it lacks one that its peers have
};

// A server is the first word of a node description. Its ports are in the order of hosts_by_name.
// Its peers are the servers whose names differ from its own only in their digits.
class Servers {
 public:
  explicit Servers(const Fabric& fabric) : Servers(fabric, SwitchGraph(fabric)) {}
  Servers(const Fabric& fabric, const SwitchGraph& graph);

  // The server of exactly that name; else those that match in another case; else those that match
  // with a domain added or taken off. More than one means that the name is ambiguous.
  std::vector<const Server*> find(std::string_view name) const;
  const std::vector<Server>& all() const { return servers_; }

  // As parse_jobs, but also refuses a file that `place` would, or that ends in half a name.
  JobsFile read_jobs(std::string_view text, std::string file_name) const;
  // A job goes without its absent servers. Throws std::runtime_error, starting "FILE:LINE: ", if
  // the jobs have too many ports.
  Placement place(const JobsFile& file) const;

 private:
  std::vector<Server> servers_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_short_name_;  // in lower case
};

}  // namespace osmlash
