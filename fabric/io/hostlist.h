// Slurm's notation for a list of servers, such as "gpu[01-04,07],login1".
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace osmlash {

// The names in the order of `scontrol show hostnames`. Commas and blanks separate entries. Throws
// std::invalid_argument if the list is malformed, and std::length_error, before expanding them, if
// there are more than `most` names.
std::vector<std::string> expand_hostlist(std::string_view list, std::size_t most);

// A short list that expands to these names, in their order. They have no brackets, commas or
// blanks.
std::string compress_hostlist(std::span<const std::string> names);

}  // namespace osmlash
