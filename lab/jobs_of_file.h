#pragma once

#include <fstream>
#include <sstream>

#include "fabric/io/servers.h"

namespace osmlash {

inline std::vector<Job> jobs_of_file(const Fabric& fabric, const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  const Servers servers(fabric);
  return servers.place(servers.read_jobs(text.str(), path)).jobs;
}

}  // namespace osmlash
