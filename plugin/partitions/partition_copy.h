// A file in memory that OpenSM parses in place of the operator's partitions.conf.
#pragma once

#include <string>
#include <string_view>

#include "plugin/opensm/opensm.h"

namespace osmlash {

class PartitionCopy {
 public:
  // Throws std::system_error if OpenSM would not be able to open the copy.
  PartitionCopy(osm_subn_opt_t& options, std::string_view text);
  ~PartitionCopy();
  PartitionCopy(const PartitionCopy&) = delete;
  PartitionCopy& operator=(const PartitionCopy&) = delete;

  // Leaves the old text in place if it throws.
  void replace(std::string_view text) const;

  // OpenSM frees its option, and its console prints it as configuration, so the option names the
  // copy only around a parse.
  void point_opensm_at_copy() noexcept { options_.partition_config_file = path_.data(); }
  void point_opensm_at_original() noexcept { options_.partition_config_file = original_; }

 private:
  osm_subn_opt_t& options_;
  char* original_;
  int descriptor_;
  std::string path_;
};

}  // namespace osmlash
