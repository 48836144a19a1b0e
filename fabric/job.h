#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "fabric/ids.h"

namespace osmlash {

// How a training job splits its servers, in Megatron's order: tensor groups are neighbours, a
// data-parallel group has one server of each tensor group of a stage, and stages follow each other.
// The counts are of servers. All are 0 if the job states no layout; else tensor * data * stages is
// the number of its servers.
struct ParallelLayout {
  std::uint32_t tensor = 0;
  std::uint32_t data = 0;
  std::uint32_t stages = 0;
  std::uint32_t experts = 0;  // neighbours within a data-parallel group; divides `data`

  bool is_stated() const { return data != 0; }
  auto operator<=>(const ParallelLayout&) const = default;
};

// In a rail, for a server that has no live adapter there.
inline constexpr Guid no_adapter{0};

// An adapter that the servers of its kind have, and that one server lacks.
struct DeadAdapter {
  std::uint32_t server = 0;  // its rank
  std::uint32_t rail = 0;
  std::string name;  // as its peers call theirs, such as "mlx5_3"; may be empty
  auto operator<=>(const DeadAdapter&) const = default;
};

// A running job. The n-th adapters of its servers form a rail, and talk only among themselves.
struct Job {
  std::vector<std::vector<Guid>> rails;  // each with an entry for every server, by rank
  std::string id{};                      // the scheduler's; may be empty
  ParallelLayout layout{};
  std::vector<Guid> storage{};         // the ports that it reads from and writes to
  std::vector<std::string> servers{};  // by rank, with those that the fabric lacks; may be empty
  std::vector<DeadAdapter> dead{};

  bool has_no_adapter(std::size_t rank) const {
    return std::ranges::all_of(
        rails, [&](const std::vector<Guid>& rail) { return rail[rank] == no_adapter; });
  }
  auto operator<=>(const Job&) const = default;
};

}  // namespace osmlash
