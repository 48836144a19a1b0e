#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace osmlash {

// Returns the whole file. Throws std::runtime_error, naming the file and the cause, if it cannot be
// read or holds more than max_bytes.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

// Replaces the file so that a reader, or a crash, sees the old content or the new and never a mix.
// Throws std::system_error.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace osmlash
