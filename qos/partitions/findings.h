// What is wrong with a file, where, and the edits that put it right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace osmlash::qos {

enum class Severity : std::uint8_t { Warning, Error };

std::string_view name_of(Severity severity);

struct Finding {
  Severity severity = Severity::Error;
  std::string_view kind;  // a name that scripts can rely on
  std::string message;
  std::string repair;  // what takes the place of a bad rate or MTU
  std::size_t line = 0;
  std::size_t column = 0;  // in characters, from 1
  // The line around the place, shortened if it is long.
  std::string before, marked, after;
};

// The characters in UTF-8 text.
std::size_t width_of(std::string_view text);

// Collects findings. Each `where` is a view into the text that the constructor was given.
class Findings {
 public:
  explicit Findings(std::string_view text) : text_(text) {}

  void add(Severity severity, std::string_view kind, std::string_view where, std::string message,
           std::string repair = "");
  void warn(std::string_view kind, std::string_view where, std::string message) {
    add(Severity::Warning, kind, where, std::move(message));
  }
  void error(std::string_view kind, std::string_view where, std::string message) {
    add(Severity::Error, kind, where, std::move(message));
  }
  // An error that leaves the operator's intent unknown, so that the file cannot be used whole.
  void reject(std::string_view kind, std::string_view where, std::string message) {
    rejected_ = true;
    error(kind, where, std::move(message));
  }
  void replace(std::string_view where, std::string replacement);

  bool rejected() const { return rejected_; }
  std::size_t count(Severity severity) const;
  std::vector<Finding> listed() const;  // in the order of the file
  std::string edited_text() const;

 private:
  struct Placed {
    std::string_view where;
    Finding finding;
  };
  struct Edit {
    std::size_t length;
    std::string replacement;
  };

  std::size_t offset_of(std::string_view where) const {
    return static_cast<std::size_t>(where.data() - text_.data());
  }

  std::string_view text_;
  bool rejected_ = false;
  std::map<std::pair<Severity, std::string_view>, std::size_t> counts_;
  std::multimap<std::size_t, Placed> placed_;
  std::multimap<std::size_t, Edit> edits_;
};

}  // namespace osmlash::qos
