// The codes by which InfiniBand states rates and MTUs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace osmlash::qos {

// The highest rate code of each OpenSM release.
inline constexpr unsigned highest_rate_3_3_23 = 22;
inline constexpr unsigned highest_rate_3_3_24 = 24;

struct Code {
  unsigned number;
  double amount;  // as people name it: Gb/s or bytes
  // What a join compares. For rates it is net of line coding, so 25 Gb/s ranks above 30 Gb/s.
  double capacity;
  std::string_view links;  // the widths and speeds that run at this rate
};

struct Scale {
  std::string_view flag;
  std::string_view unit;
  unsigned fallback;            // OpenSM's default
  std::span<const Code> codes;  // by number

  // Each returns null if there is none.
  const Code* find(std::uint64_t number) const;
  const Code* find_amount(double amount) const;

  // These take the numbers of codes that exist.
  bool below(unsigned number, unsigned other) const;
  std::string meaning(unsigned number) const;  // "10 Gb/s"
  std::string setting(unsigned number) const;  // "rate=3"
};

const Scale& rates();
const Scale& mtus();

// The first OpenSM release that knows the rate code.
std::string_view release_for_rate(unsigned number);

}  // namespace osmlash::qos
