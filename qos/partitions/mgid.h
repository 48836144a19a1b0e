// A multicast GID, and the fields that IPoIB (RFC 4391) puts into it.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "qos/partitions/subnet.h"

namespace osmlash::qos {

inline constexpr unsigned link_local_scope = 2;

// The P_Key as a full member holds it, which is how groups state it.
constexpr unsigned full_pkey(PKey pkey) { return raw(pkey) | 0x8000U; }

struct Mgid {
  std::array<std::uint8_t, 16> bytes{};

  static std::optional<Mgid> parse(std::string_view text);
  static Mgid broadcast(PKey pkey);

  std::string text() const;
  unsigned scope() const { return bytes[1] & 0xfU; }
  unsigned signature() const { return bytes[2] * 256U + bytes[3]; }
  bool is_ip() const { return signature() == 0x401b || signature() == 0x601b; }
  unsigned pkey_field() const { return bytes[4] * 256U + bytes[5]; }

  Mgid with_scope(unsigned scope) const;
  Mgid with_pkey(PKey pkey) const;
  // The group whose rate and MTU this IP group must share.
  Mgid its_broadcast() const;

  auto operator<=>(const Mgid&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace osmlash::qos
