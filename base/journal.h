// A file of lines that only grows, up to a size. It then becomes FILE.1, in place of the last one.
#pragma once

#include <filesystem>
#include <string_view>

namespace osmlash {

// Each of `lines` ends in a line end. They start on a new line even if a crash or a full disk cut
// the last one short. Throws std::system_error.
void append_to_journal(const std::filesystem::path& file, std::string_view lines,
                       std::size_t max_bytes);

}  // namespace osmlash
