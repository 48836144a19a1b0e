#include "fabric/io/hostlist.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/limits.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view needs_numbers = "needs numbers in its brackets, as in node[01-04,07]";

struct Range {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::size_t digits = 0;  // as the low end is written
};

// The text before a bracket, and the ranges in it.
struct Part {
  std::string_view prefix;
  std::vector<Range> ranges;
  std::size_t count = 0;

  std::vector<std::string> spellings() const {
    std::vector<std::string> all;
    for (const Range& range : ranges) {
      for (std::uint64_t step = 0; step <= range.high - range.low; ++step) {
        all.push_back(fmt::format("{}{:0{}}", prefix, range.low + step, range.digits));
      }
    }
    return all;
  }
};

std::invalid_argument fault(std::string_view text, std::string_view what) {
  constexpr std::size_t shown = 60;
  return std::invalid_argument(
      fmt::format("\"{}{}\" {}", text.substr(0, shown), text.size() > shown ? "..." : "", what));
}

Range take_range(Scanner& inside, std::string_view entry) {
  const std::string_view text = inside.rest();
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto low = inside.decimal();
  const auto high = inside.take("-") ? inside.decimal() : low;
  if (!low || !high) throw fault(entry, needs_numbers);
  if (*high < *low) throw fault(entry, "has a range that runs backwards");
  return {*low, *high, digits};
}

// One name with any number of brackets.
class Pattern {
 public:
  Pattern(std::string_view entry, std::size_t most) : entry_(entry), most_(most) {
    std::string_view rest = entry;
    for (std::size_t open = rest.find('['); open != none; open = rest.find('[')) {
      const std::size_t close = rest.find(']');
      if (close == none) throw fault(entry, "has no closing bracket; is the file cut short?");
      if (close < open) break;
      add_part(rest.substr(0, open), Scanner(rest.substr(open + 1, close - open - 1)));
      rest.remove_prefix(close + 1);
    }
    if (rest.find(']') != none) throw fault(entry, "closes a bracket that is not open");
    suffix_ = rest;
    lengthen(suffix_.size());
    if (count_ > most_) throw std::length_error("too many names");
  }

  // Slurm counts through the last bracket first, and then through the others from the left.
  void append_to(std::vector<std::string>& names) const {
    std::vector<std::vector<std::string>> choices;
    choices.reserve(parts_.size());
    for (const Part& part : parts_) choices.push_back(part.spellings());
    const std::size_t fastest = choices.empty() ? 1 : choices.back().size();
    for (std::size_t number = 0; number < count_; ++number) {
      std::string& name = names.emplace_back();
      std::size_t slower = number / fastest;
      for (std::size_t i = 0; i + 1 < choices.size(); ++i) {
        name += choices[i][slower % choices[i].size()];
        slower /= choices[i].size();
      }
      if (!choices.empty()) name += choices.back()[number % fastest];
      name += suffix_;
    }
  }

 private:
  void add_part(std::string_view prefix, Scanner inside) {
    Part& part = parts_.emplace_back(Part{prefix, {}, 0});
    std::size_t widest = 0;
    do {
      const Range& range = part.ranges.emplace_back(take_range(inside, entry_));
      part.count += std::min<std::uint64_t>(range.high - range.low, most_) + 1;
      if (part.count > most_ / count_) throw std::length_error("too many names");
      widest = std::max({widest, range.digits, std::to_string(range.high).size()});
    } while (inside.take(","));
    if (!inside.rest().empty()) {
      throw fault(entry_, needs_numbers);
    }
    count_ *= part.count;
    lengthen(prefix.size() + widest);
  }

  void lengthen(std::size_t bytes) {
    longest_ += bytes;
    if (longest_ <= limits::max_server_name_bytes) return;
    throw fault(entry_, fmt::format("is longer than {} bytes", limits::max_server_name_bytes));
  }

  std::string_view entry_;
  std::size_t most_;
  std::vector<Part> parts_;
  std::string_view suffix_;
  std::size_t count_ = 1;
  std::size_t longest_ = 0;
};

// Up to the first separator outside brackets.
std::size_t entry_size(std::string_view list) {
  std::size_t end = list.find_first_of(", \t[");
  while (end != none && list[end] == '[') end = list.find_first_of(", \t[", list.find(']', end));
  return std::min(end, list.size());
}

// A name such as "gpu007", taken apart. Without a number that fits, all of it is the prefix.
struct NumberedName {
  explicit NumberedName(std::string_view name) : prefix(name) {
    constexpr std::size_t most_digits = 9;
    const std::size_t start = name.find_last_not_of("0123456789") + 1;
    if (start == name.size() || name.size() - start > most_digits) return;
    prefix = name.substr(0, start);
    digits = name.substr(start);
  }
  std::uint64_t number() const { return Scanner(digits).decimal().value_or(0); }

  std::string_view prefix;
  std::string_view digits;
};

// What goes between the brackets. A range is as wide as its low end is written.
std::string format_ranges(std::span<const NumberedName> names) {
  std::string text;
  for (std::size_t low = 0, next = 0; low < names.size(); low = next) {
    const auto follows = [&](std::size_t i) {
      return names[i].digits ==
             fmt::format("{:0{}}", names[low].number() + i - low, names[low].digits.size());
    };
    while (next < names.size() && follows(next)) ++next;
    text += fmt::format("{}{}", low == 0 ? "" : ",", names[low].digits);
    if (next - low > 1) text += fmt::format("-{}", names[next - 1].digits);
  }
  return text;
}

}  // namespace

std::string compress_hostlist(std::span<const std::string> names) {
  const std::vector<NumberedName> parts(names.begin(), names.end());
  std::string list;
  for (std::size_t first = 0, next = 0; first < parts.size(); first = next) {
    const auto is_alike = [&](const NumberedName& other) {
      return !parts[first].digits.empty() && !other.digits.empty() &&
             other.prefix == parts[first].prefix;
    };
    for (++next; next < parts.size() && is_alike(parts[next]);) ++next;
    if (first > 0) list += ',';
    list += next - first == 1
                ? names[first]
                : fmt::format("{}[{}]", parts[first].prefix,
                              format_ranges(std::span(parts).subspan(first, next - first)));
  }
  return list;
}

std::vector<std::string> expand_hostlist(std::string_view list, std::size_t most) {
  std::vector<std::string> names;
  while (!list.empty()) {
    const std::size_t size = entry_size(list);
    if (size > 0) Pattern(list.substr(0, size), most - names.size()).append_to(names);
    list.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return names;
}

}  // namespace osmlash
