#include "qos/codes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace osmlash::qos {
namespace {

constexpr auto rate_codes = std::to_array<Code>({
    {2, 2.5, 2, "1X SDR"},
    {3, 10, 8, "4X SDR, 1X QDR"},
    {4, 30, 24, "12X SDR"},
    {5, 5, 4, "1X DDR"},
    {6, 20, 16, "4X DDR"},
    {7, 40, 32, "4X QDR, 4X FDR10"},
    {8, 60, 48, "12X DDR"},
    {9, 80, 64, "8X QDR"},
    {10, 120, 96, "12X QDR"},
    {11, 14, 13.6, "1X FDR"},
    {12, 56, 54.5, "4X FDR"},
    {13, 112, 109, "8X FDR"},
    {14, 168, 164, "12X FDR"},
    {15, 25, 25, "1X EDR"},
    {16, 100, 100, "4X EDR, 2X HDR"},
    {17, 200, 200, "4X HDR, 2X NDR"},
    {18, 300, 300, "12X EDR"},
    {19, 28, 27.3, "2X FDR"},
    {20, 50, 50, "2X EDR, 1X HDR"},
    {21, 400, 400, "4X NDR, 8X HDR"},
    {22, 600, 600, "12X HDR"},
    {23, 800, 800, "8X NDR"},
    {24, 1200, 1200, "12X NDR"},
});

constexpr auto mtu_codes = std::to_array<Code>({
    {1, 256, 256, ""},
    {2, 512, 512, ""},
    {3, 1024, 1024, ""},
    {4, 2048, 2048, ""},
    {5, 4096, 4096, ""},
});

constexpr Scale rate_scale{"rate", "Gb/s", 3, rate_codes};
constexpr Scale mtu_scale{"mtu", "bytes", 4, mtu_codes};

}  // namespace

const Code* Scale::find(std::uint64_t number) const {
  if (number < codes.front().number || number > codes.back().number) return nullptr;
  return &codes[number - codes.front().number];
}

const Code* Scale::find_amount(double amount) const {
  const auto found = std::ranges::find(codes, amount, &Code::amount);
  return found == codes.end() ? nullptr : &*found;
}

bool Scale::below(unsigned number, unsigned other) const {
  return find(number)->capacity < find(other)->capacity;
}

std::string Scale::meaning(unsigned number) const {
  return fmt::format("{:g} {}", find(number)->amount, unit);
}

std::string Scale::setting(unsigned number) const { return fmt::format("{}={}", flag, number); }

const Scale& rates() { return rate_scale; }

const Scale& mtus() { return mtu_scale; }

std::string_view release_for_rate(unsigned number) {
  return number > highest_rate_3_3_23 ? "3.3.24" : "3.3.23";
}

}  // namespace osmlash::qos
