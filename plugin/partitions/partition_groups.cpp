#include "plugin/partitions/partition_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

// After plugin/opensm/opensm.h, which decides the layout of the structs.
#include <opensm/osm_helper.h>

namespace osmlash {
namespace {

// The two bits above a code are its selector.
constexpr unsigned code_bits = 0x3f;

struct Codes {
  unsigned rate = 0;
  unsigned mtu = 0;

  bool operator==(const Codes&) const = default;
  std::string text() const { return fmt::format("rate={},mtu={}", rate, mtu); }
};

Codes codes_of(const osm_mgrp_t& group) {
  return {group.mcmember_rec.rate & code_bits, group.mcmember_rec.mtu & code_bits};
}

void set_codes(osm_mgrp_t& group, Codes codes) {
  constexpr unsigned exactly = IB_PATH_SELECTOR_EXACTLY << 6;
  group.mcmember_rec.rate = static_cast<std::uint8_t>(exactly | codes.rate);
  group.mcmember_rec.mtu = static_cast<std::uint8_t>(exactly | codes.mtu);
}

std::map<qos::Mgid, osm_mgrp_t*> live_groups(const osm_subn_t& subnet) {
  std::map<qos::Mgid, osm_mgrp_t*> groups;
  const cl_fmap_t* table = &subnet.mgrp_mgid_tbl;
  for (auto* item = cl_fmap_head(table); item != cl_fmap_end(table); item = cl_fmap_next(item)) {
    auto* group = reinterpret_cast<osm_mgrp_t*>(item);
    qos::Mgid mgid;
    std::ranges::copy(group->mcmember_rec.mgid.raw, mgid.bytes.begin());
    groups[mgid] = group;
  }
  return groups;
}

// The codes that OpenSM would give the group if it created it now.
Codes wanted_codes(const osm_subn_t& subnet, const qos::Groups& groups, const qos::Mgid& mgid,
                   const osm_mgrp_t& live) {
  const auto found = groups.find(mgid);
  if (found == groups.end()) return codes_of(live);
  const qos::Group& group = found->second;
  if (cl_ntoh16(ib_pkey_get_base(live.mcmember_rec.pkey)) != raw(group.pkey)) return codes_of(live);
  if (subnet.opt.use_original_extended_sa_rates_only == FALSE) return {group.rate, group.mtu};
  return {static_cast<unsigned>(ib_path_rate_max_12xedr(static_cast<int>(group.rate))), group.mtu};
}

unsigned lower(const qos::Scale& scale, unsigned wanted, unsigned present) {
  return scale.find(present) != nullptr && scale.below(present, wanted) ? present : wanted;
}

}  // namespace

void update_groups(osm_opensm_t& osm, qos::Decision& decision) {
  const auto live = live_groups(osm.subn);
  std::map<qos::Mgid, Codes> changed;
  for (const auto& [mgid, group] : live) {
    const Codes old = codes_of(*group);
    const Codes wanted = wanted_codes(osm.subn, decision.groups, mgid, *group);
    if (wanted == old) continue;
    // A repaired value falls when a slow host appears, but must not flap as that host reboots.
    const Codes codes = decision.edited ? wanted
                                        : Codes{lower(qos::rates(), wanted.rate, old.rate),
                                                lower(qos::mtus(), wanted.mtu, old.mtu)};
    if (codes != wanted) {
      decision.notes.push_back(
          {qos::Level::Info,
           fmt::format("group {} keeps {} until the file is edited or OpenSM restarts", mgid.text(),
                       codes.text())});
    }
    if (codes == old) continue;
    changed[mgid] = codes;
    qos::Note note{qos::Level::Info,
                   fmt::format("group {} now has {} for new joins, in place of {}", mgid.text(),
                               codes.text(), old.text())};
    if (const std::size_t members = cl_qmap_count(&group->mcm_port_tbl)) {
      note.level = qos::Level::Warning;
      note.text += fmt::format(
          "; ports that joined earlier ({}) keep the old values until they join again: restart "
          "their IPoIB interfaces or programs, or restart OpenSM",
          members);
    }
    decision.notes.push_back(std::move(note));
  }
  // Hosts ask for the broadcast group's codes in the IP groups that they create themselves.
  for (const auto& [mgid, group] : live) {
    const bool follows = mgid.is_ip() && !decision.groups.contains(mgid);
    const auto change = changed.find(follows ? mgid.its_broadcast() : mgid);
    if (change == changed.end()) continue;
    set_codes(*group, change->second);
    osm.sa.dirty = TRUE;
  }
}

void note_outdated_groups(osm_opensm_t& osm, qos::Decision& decision) {
  for (const auto& [mgid, group] : live_groups(osm.subn)) {
    const Codes codes = wanted_codes(osm.subn, decision.groups, mgid, *group);
    if (codes == codes_of(*group)) continue;
    decision.notes.push_back(
        {qos::Level::Warning,
         fmt::format("group {} keeps {} although the file says {}; restart OpenSM to apply that",
                     mgid.text(), codes_of(*group).text(), codes.text())});
  }
}

}  // namespace osmlash
