#include "cli/operate/times.h"

#include <fmt/chrono.h>

#include <map>
#include <stdexcept>

namespace osmlash::operate {

double parse_time(const std::string& text, std::time_t now, bool is_end) {
  const std::map<std::string, double> units{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}};
  const std::size_t digits = text.find_first_not_of("0123456789");
  if (digits > 0 && digits < 10 && units.contains(text.substr(digits)))
    return static_cast<double>(now) -
           std::stod(text.substr(0, digits)) * units.at(text.substr(digits));
  for (const auto& [format, length] : {std::pair("%F %T", 1),
                                       {"%FT%T", 1},
                                       {"%F %R", 60},
                                       {"%FT%R", 60},
                                       {"%F", 86'400},
                                       {"%T", 1},
                                       {"%R", 60}}) {
    std::tm fields = fmt::localtime(now);
    fields.tm_hour = fields.tm_min = fields.tm_sec = 0;
    fields.tm_isdst = -1;
    const char* rest = strptime(text.c_str(), format, &fields);
    if (rest != nullptr && *rest == '\0')
      return static_cast<double>(std::mktime(&fields) + (is_end ? length : 0));
  }
  throw std::runtime_error(fmt::format(
      R"("{}" is no time; write 2026-12-31, "2026-12-31 14:05", 14:05, or 30m, 2h or 7d for so long ago)",
      text));
}

std::string format_time(double seconds) {
  return fmt::format("{:%F %T}", fmt::localtime(static_cast<std::time_t>(seconds)));
}

}  // namespace osmlash::operate
