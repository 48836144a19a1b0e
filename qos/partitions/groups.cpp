#include "qos/partitions/groups.h"

#include <fmt/core.h>

namespace osmlash::qos {
namespace {

constexpr std::uint32_t ipoib_qkey = 0x0b1b;
constexpr std::size_t multicast_lids = 0x3fff;

bool has_codes(const Group& group, const GroupFlags& flags) {
  return group.rate == flags.rate.code && group.mtu == flags.mtu.code;
}

class GroupMaker {
 public:
  explicit GroupMaker(Findings& findings) : findings_(findings) {}

  void add(const Definition& definition) {
    if (definition.ipoib) {
      GroupLine broadcast{definition.where, Mgid::broadcast(definition.pkey), definition.flags};
      broadcast.flags.scopes = 0;  // OpenSM makes it link-local, whatever its manual says
      add_in_each_scope(broadcast, definition.pkey);
    }
    for (GroupLine line : definition.groups) {
      if (!line.flags.sl) line.flags.sl = definition.flags.sl;
      if (line.mgid.is_ip()) {
        if (!check_pkey_field(line, definition.pkey)) continue;
        line.mgid = line.mgid.with_pkey(definition.pkey);
      }
      // OpenSM looks for the MGID as written before it applies the scopes.
      if (!exists(line.mgid, line)) add_in_each_scope(line, definition.pkey);
    }
  }

  Groups take() { return std::move(groups_); }

 private:
  bool check_pkey_field(const GroupLine& line, PKey pkey) {
    const unsigned field = line.mgid.pkey_field();
    if (field == 0 || field == full_pkey(pkey) || line.mgid == Mgid::broadcast(default_pkey)) {
      return true;
    }
    findings_.error("mgid", line.where,
                    fmt::format("{} holds P_Key {:#06x}, not its partition's {:#06x}, so OpenSM "
                                "skips it; write mgid={}",
                                in_quotes(line.where), field, full_pkey(pkey),
                                line.mgid.with_pkey(pkey).text()));
    return false;
  }

  bool exists(const Mgid& mgid, const GroupLine& line) {
    const auto found = groups_.find(mgid);
    if (found == groups_.end()) return false;
    const Group& first = found->second;
    if (!has_codes(first, line.flags)) {
      findings_.warn("group-repeated", line.where,
                     fmt::format("group {} is defined earlier with rate={},mtu={}, so OpenSM "
                                 "ignores rate={},mtu={} here; write the same in both places",
                                 mgid.text(), first.rate, first.mtu, line.flags.rate.code,
                                 line.flags.mtu.code));
    }
    return true;
  }

  // Why OpenSM refuses to create the group, or "".
  std::string obstacle(const Mgid& mgid) const {
    if (groups_.size() >= multicast_lids) return "no multicast LID is left; remove some groups";
    if (!mgid.is_ip()) {
      if (mgid.bytes[1] >= 0x20) return "its flag bits are reserved; begin it with ff0 or ff1";
      const bool of_the_sa = mgid.signature() == 0xa01b && mgid.scope() == link_local_scope;
      return of_the_sa ? "signature a01b is kept for the SA; choose another" : "";
    }
    if (mgid == mgid.its_broadcast() || groups_.contains(mgid.its_broadcast())) return "";
    return "an IP group needs a broadcast group of its scope; " +
           (mgid.scope() == link_local_scope
                ? "add ipoib to the partition's flags"
                : fmt::format("write mgid={},scope={} before it", mgid.its_broadcast().text(),
                              mgid.scope()));
  }

  void compare_with_broadcast(const Mgid& mgid, const GroupLine& line) {
    const Group& broadcast = groups_.at(mgid.its_broadcast());
    if (has_codes(broadcast, line.flags)) return;
    findings_.warn(
        "cannot-join", line.where,
        fmt::format("IPoIB hosts cannot join {}, which differs from the broadcast group; "
                    "give this definition rate={},mtu={}",
                    mgid.text(), broadcast.rate, broadcast.mtu));
  }

  void add_in_each_scope(const GroupLine& line, PKey pkey) {
    const GroupFlags& flags = line.flags;
    const unsigned scopes = flags.scopes != 0 ? flags.scopes : 1U << link_local_scope;
    for (unsigned scope = 1; scope < 16; ++scope) {
      const Mgid mgid = line.mgid.with_scope(scope);
      if ((scopes >> scope & 1U) == 0 || exists(mgid, line)) continue;
      if (const std::string why = obstacle(mgid); !why.empty()) {
        findings_.error("mgid", line.where,
                        fmt::format("OpenSM does not create group {}: {}", mgid.text(), why));
        if (groups_.size() >= multicast_lids) return;
        continue;
      }
      const std::uint32_t qkey = flags.qkey == 0 && mgid.is_ip() ? ipoib_qkey : flags.qkey;
      groups_[mgid] = {pkey, flags.rate.code, flags.mtu.code, flags.sl.value_or(0), flags.tclass,
                       qkey, flags.flow_label};
      if (mgid.is_ip()) compare_with_broadcast(mgid, line);
    }
  }

  Findings& findings_;
  Groups groups_;
};

}  // namespace

Groups make_groups(const std::vector<Definition>& definitions, Findings& findings) {
  GroupMaker maker(findings);
  for (const Definition& definition : definitions) maker.add(definition);
  return maker.take();
}

}  // namespace osmlash::qos
