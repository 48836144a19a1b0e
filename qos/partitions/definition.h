// One definition of partitions.conf as it was read. The views point into the file's text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "qos/partitions/mgid.h"
#include "qos/partitions/words.h"

namespace osmlash::qos {

enum class Membership : std::uint8_t { Limited, Full, Both };
enum class Ports : std::uint8_t { All, Cas, Switches, Routers, Self, One };

struct Member {
  Guid guid{};  // for Ports::One
  Ports ports = Ports::One;
  Membership membership = Membership::Limited;
  bool index0 = false;  // the P_Key goes first in these ports' tables

  bool operator==(const Member&) const = default;
};

// A rate or an MTU. It is a legal code only once check_codes has seen it.
struct CodeSetting {
  unsigned code = 0;
  std::optional<Entry> written;  // none: the default, or on an mgid line the partition's
};

struct GroupFlags {
  CodeSetting rate{rates().fallback, {}};
  CodeSetting mtu{mtus().fallback, {}};
  std::optional<std::uint8_t> sl;  // none: 0, or on an mgid line the partition's
  std::uint8_t tclass = 0;
  std::uint16_t scopes = 0;  // bit n: a group with scope n; none: link-local
  std::uint32_t qkey = 0;
  std::uint32_t flow_label = 0;
};

struct GroupLine {
  std::string_view where;
  Mgid mgid;
  GroupFlags flags;
};

struct NamedPort {
  Guid guid{};
  std::string_view where;
};

struct Definition {
  std::string_view where;  // NAME=PKEY
  std::string_view name;
  std::uint64_t written_pkey = 0;  // 0: none
  PKey pkey{};                     // set by assign_pkeys
  bool ipoib = false;
  bool index0 = false;
  Membership default_membership = Membership::Limited;
  GroupFlags flags;
  std::vector<Member> members;         // a later one overrides an earlier
  std::vector<NamedPort> named_ports;  // those of the members that are GUIDs
  std::vector<GroupLine> groups;

  bool states_pkey() const { return (written_pkey & raw(default_pkey)) != 0; }
};

}  // namespace osmlash::qos
