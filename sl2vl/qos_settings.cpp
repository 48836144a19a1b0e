#include "sl2vl/qos_settings.h"

#include <cstdlib>

namespace osmlash {
namespace {

constexpr unsigned arbitration_entries = 64;

// OpenSM takes any one character after a number as its separator.
std::uint8_t next_number(const char*& text, unsigned modulus) {
  char* end = nullptr;
  const auto value = static_cast<unsigned>(std::strtoul(text, &end, 0));
  text = *end == '\0' ? end : end + 1;
  return static_cast<std::uint8_t>(value % modulus);
}

}  // namespace

Sl2Vl parse_sl2vl(const std::string& text) {
  Sl2Vl table;
  const char* rest = text.c_str();
  for (const Sl sl : IdRange<Sl>(0, sl_count)) table.set(sl, Vl{next_number(rest, 16)});
  return table;
}

std::vector<ArbitrationEntry> parse_arbitration(const std::string& text) {
  std::vector<ArbitrationEntry> entries;
  for (const char* rest = text.c_str(); *rest != '\0' && entries.size() < arbitration_entries;) {
    const Vl vl{next_number(rest, 15)};
    entries.push_back({vl, next_number(rest, 256)});
  }
  return entries;
}

}  // namespace osmlash
