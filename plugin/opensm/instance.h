// Tells apart the files of several OpenSMs that share a cache folder, as Debian's do.
//
// The first to run locks osmlash.lock and uses the plain file names. One that finds it locked adds
// its port's GUID to them, and does so from then on, so that the order of starts does not matter.
#pragma once

#include <filesystem>
#include <string>

#include "fabric/ids.h"

namespace osmlash {

class Instance {
 public:
  Instance(const std::filesystem::path& cache_dir, Guid port);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  // The GUID of OpenSM's port, as text.
  const std::string& port() const { return port_; }
  // Empty for the first instance.
  const std::string& suffix() const { return suffix_; }
  // The name with the suffix before its extension.
  std::filesystem::path own(const std::filesystem::path& file) const;

 private:
  bool takes_plain_names(const std::filesystem::path& lock_file);

  std::string port_;
  std::string suffix_;
  int lock_ = -1;
};

}  // namespace osmlash
