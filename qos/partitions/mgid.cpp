#include "qos/partitions/mgid.h"

#include <arpa/inet.h>

namespace osmlash::qos {

std::optional<Mgid> Mgid::parse(std::string_view text) {
  Mgid mgid;
  const bool parsed = inet_pton(AF_INET6, std::string(text).c_str(), mgid.bytes.data()) == 1;
  return parsed && mgid.bytes[0] == 0xff ? std::optional(mgid) : std::nullopt;
}

Mgid Mgid::broadcast(PKey pkey) {
  const Mgid any{{0xff, 0x12, 0x40, 0x1b, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff}};
  return any.with_pkey(pkey);
}

std::string Mgid::text() const {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  return inet_ntop(AF_INET6, bytes.data(), buffer.data(), buffer.size());
}

Mgid Mgid::with_scope(unsigned scope) const {
  Mgid result = *this;
  result.bytes[1] = static_cast<std::uint8_t>((bytes[1] & 0xf0U) | scope);
  return result;
}

Mgid Mgid::with_pkey(PKey pkey) const {
  Mgid result = *this;
  result.bytes[4] = static_cast<std::uint8_t>(full_pkey(pkey) >> 8);
  result.bytes[5] = static_cast<std::uint8_t>(full_pkey(pkey));
  return result;
}

Mgid Mgid::its_broadcast() const {
  return broadcast(static_cast<PKey>(pkey_field() & raw(default_pkey))).with_scope(scope());
}

}  // namespace osmlash::qos
