#include "fabric/io/text_stream.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/limits.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

constexpr std::size_t stream_block_bytes = std::size_t{1} << 16;
constexpr std::size_t max_dump_line_bytes = std::size_t{4} << 20;

void require_size_within(std::size_t size, std::size_t limit, std::string_view name) {
  if (size <= limit) return;
  throw std::runtime_error(fmt::format("{} is larger than the limit of {} bytes", name, limit));
}

// Where the last whole line ends. A carriage return at the very end may yet get its line feed.
std::size_t whole_lines_in(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text.find_last_of("\r\n") + 1;
}

}  // namespace

TextStream::TextStream(const std::filesystem::path& path)
    : in_(std::make_unique<std::ifstream>(path, std::ios::binary)), name_(path.string()) {
  if (!*in_) throw std::system_error(errno, std::generic_category(), "cannot read " + name_);
  if (!is_regular_file(path)) return;
  require_size_within(file_size(path), limits::max_dump_bytes, name_);
  last_written_ = last_write_time(path);
}

TextStream::TextStream(std::string_view text, std::string name)
    : in_(std::make_unique<std::istringstream>(std::string(text))), name_(std::move(name)) {}

bool TextStream::read_more() {
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + stream_block_bytes);
  in_->read(buffer_.data() + kept, stream_block_bytes);
  if (in_->bad()) throw std::system_error(errno, std::generic_category(), "cannot read " + name_);
  const auto count = static_cast<std::size_t>(in_->gcount());
  buffer_.resize(kept + count);
  require_size_within(total_ += count, limits::max_dump_bytes, name_);
  return count > 0;
}

std::string_view TextStream::next_block() {
  buffer_.erase(0, handed_out_);
  for (handed_out_ = 0; handed_out_ == 0 && read_more();) {
    handed_out_ = whole_lines_in(buffer_);
    if (handed_out_ == 0 && buffer_.size() > max_dump_line_bytes) {
      throw std::runtime_error(
          fmt::format("{} has a line of more than {} bytes", name_, max_dump_line_bytes));
    }
  }
  if (handed_out_ == 0) handed_out_ = buffer_.size();
  const std::string_view block(buffer_.data(), handed_out_);
  const auto lacks = [&](char c) { return block.find(c) == std::string_view::npos; };
  if (lacks('\x1b') && lacks('\xa0')) return block;
  return displayed_ = as_displayed(block);
}

std::string TextStream::remainder() {
  std::string text;
  for (std::string_view block = next_block(); !block.empty(); block = next_block()) {
    require_size_within(text.size() + block.size(), limits::max_topology_bytes, name_);
    text += block;
  }
  return text;
}

}  // namespace osmlash
