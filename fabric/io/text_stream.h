// A file that is read in blocks of whole lines, since a dump can be far larger than its tables.
#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>

namespace osmlash {

// All of it throws std::runtime_error, naming the file.
class TextStream {
 public:
  using Time = std::filesystem::file_time_type;

  explicit TextStream(const std::filesystem::path& path);
  TextStream(std::string_view text, std::string name);

  const std::string& name() const { return name_; }
  std::optional<Time> last_written() const { return last_written_; }
  // As displayed, and valid until the next call. Empty at the end of the file.
  std::string_view next_block();
  // For a reader that keeps parts of earlier lines. The limit is that of a topology file.
  std::string remainder();

 private:
  bool read_more();

  std::unique_ptr<std::istream> in_;
  std::string name_;
  std::optional<Time> last_written_;
  std::string buffer_;
  std::size_t handed_out_ = 0;  // of the buffer
  std::size_t total_ = 0;
  std::string displayed_;
};

}  // namespace osmlash
