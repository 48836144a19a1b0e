#include "plugin/loopback/loopback_reservations.h"

#include <fmt/core.h>
#include <opensm/osm_db_pack.h>

#include <algorithm>
#include <utility>

#include "loopback/outcome.h"

namespace osmlash {
namespace {

using loopback::LidBlock;
using loopback::LidSet;

Guid guid_of(const osm_port_t& port) { return Guid{cl_ntoh64(port.guid)}; }

LidBlock lids_of(const osm_port_t& port) {
  return {Lid{cl_ntoh16(osm_port_get_base_lid(&port))}, osm_port_get_lmc(&port)};
}

bool is_at_work(const osm_port_t& port) {
  return port.discovery_count != 0 &&
         (port.p_node->sw != nullptr || osm_physp_get_port_state(port.p_physp) == IB_LINK_ACTIVE);
}

template <class Filter>
LidSet discovered_lids(const osm_subn_t& subnet, Filter counts) {
  LidSet lids;
  for (const osm_port_t* port : items_of<osm_port_t>(subnet.port_guid_tbl)) {
    if (counts(*port)) lids.add(lids_of(*port));
  }
  return lids;
}

}  // namespace

LidReservations::LidReservations(const Daemon& daemon)
    : daemon_(daemon),
      subnet_(daemon.osm.subn),
      manager_(daemon.osm.sm.lid_mgr),
      file_(daemon.cache_file("osmlash-loopback-lids")) {
  try {
    given_ = loopback::read_lid_record(file_);
  } catch (const std::runtime_error& problem) {
    daemon.warn(
        fmt::format("loopback: {}; uncabled ports may get other LIDs than before", problem.what()));
  }
}

std::optional<loopback::Address> LidReservations::claim(Guid port, LidSet taken) {
  const SubnetLock lock(daemon_.osm);
  if (!is_settled()) return std::nullopt;
  const std::uint8_t lmc = subnet_.opt.lmc;
  taken.add(discovered_lids(subnet_, [&](auto& other) { return guid_of(other) != port; }));

  // An entry that is in force stays even if it cannot be used now: the operator may have made it.
  const std::optional<LidBlock> entry = entry_of(port);
  std::optional<LidBlock> lids = entry;
  if (!entry || taken.overlaps(*entry)) {
    if (!entry) release(port);
    taken.add(reserved_lids());
    const LidBlock earlier{given_.contains(port) ? given_.at(port) : Lid{}, lmc};
    const bool can_return = earlier.is_legal() && !taken.overlaps(earlier);
    // Adapters need not appear in the same order at every boot.
    for (const auto& [other, lid] : given_) taken.add({lid, lmc});
    lids = can_return ? earlier : taken.lowest_free(lmc);
  }
  if (!lids) throw loopback::PortError(loopback::Outcome::NoFreeLid, "no LID is free for it");
  if (!entry) reserve(port, *lids);
  if (std::exchange(given_[port], lids->base) != lids->base) unsaved_ = true;

  const osm_port_t* own = osm_get_port_by_guid(&subnet_, subnet_.sm_port_guid);
  const Lid master{own != nullptr && is_at_work(*own) && subnet_.sm_state != IB_SMINFO_STATE_MASTER
                       ? cl_ntoh16(own->p_physp->port_info.master_sm_base_lid)
                       : cl_ntoh16(subnet_.master_sm_base_lid)};
  const bool has_master = subnet_.last_sm_port_state != 0 && loopback::is_unicast(master);
  return loopback::Address{*lids, has_master ? master : lids->base};
}

bool LidReservations::renew(const loopback::LocalPort& port) {
  const SubnetLock lock(daemon_.osm);
  const LidBlock lids = port.status.address.lids;
  const auto given = given_.find(port.guid);
  const bool is_ours = given != given_.end() && given->second == lids.base;
  if (subnet_.sm_state == IB_SMINFO_STATE_STANDBY || port.guid == Guid{} || !lids.is_legal() ||
      lids.lmc != subnet_.opt.lmc || entry_of(port.guid)) {
    return true;
  }
  if (reserved_lids().overlaps(lids)) return !is_ours;
  if (!is_settled()) return true;
  release(port.guid);
  reserve(port.guid, lids);
  given_[port.guid] = lids.base;
  return true;
}

void LidReservations::prepare_for_numbering() {
  const SubnetLock lock(daemon_.osm);
  const bool wipe_is_due =
      subnet_.coming_out_of_standby != FALSE ||
      (subnet_.opt.reassign_lids != FALSE && subnet_.sm_state == IB_SMINFO_STATE_DISCOVERING);
  if (given_.empty() || wipe_is_due) return;
  const LidSet at_work = discovered_lids(subnet_, is_at_work);
  for (const auto& [guid, lid] : given_) {
    const LidBlock ours{lid, subnet_.opt.lmc};
    const std::optional<LidBlock> entry = entry_of(guid);
    if (entry && entry != ours) continue;
    const osm_port_t* cabled = osm_get_port_by_guid(&subnet_, cl_hton64(raw(guid)));
    if (cabled != nullptr && is_at_work(*cabled)) {
      // Another subnet manager may have numbered it meanwhile.
      if (entry && lids_of(*cabled).base != lid) release(guid);
    } else if ((entry || cabled != nullptr) && at_work.overlaps(ours)) {
      move(guid, ours);
    } else if (!entry && cabled == nullptr && ours.is_legal() &&
               !unavailable_lids().overlaps(ours)) {
      release(guid);
      reserve(guid, ours);
    }
  }
}

void LidReservations::save() {
  if (!unsaved_.exchange(false)) return;
  loopback::LidRecord given;
  {
    const SubnetLock lock(daemon_.osm);
    given = given_;
    // Only a master writes guid2lid: an opensm on another port may share the folder.
    if (subnet_.sm_state == IB_SMINFO_STATE_MASTER) {
      osm_db_store(manager_.p_g2l, subnet_.opt.fsync_high_avail_files);
    }
  }
  loopback::write_lid_record(file_, given);
}

// OpenSM lists its free LIDs, drops the lock, and later hands them out unchecked to the ports that
// have no entry. While there is such a port, a LID that looks free may not be.
bool LidReservations::is_settled() const {
  switch (subnet_.sm_state) {
    case IB_SMINFO_STATE_DISCOVERING:
      return subnet_.last_sm_port_state == 0;
    case IB_SMINFO_STATE_MASTER:
      return std::ranges::all_of(items_of<osm_port_t>(subnet_.port_guid_tbl), [&](auto* port) {
        return osm_db_guid2lid_get(manager_.p_g2l, raw(guid_of(*port)), nullptr, nullptr) == 0;
      });
    default:
      return true;
  }
}

// None also for an entry that OpenSM would discard because the LMC has grown.
std::optional<LidBlock> LidReservations::entry_of(Guid port) const {
  std::uint16_t first = 0;
  std::uint16_t last = 0;
  if (osm_db_guid2lid_get(manager_.p_g2l, raw(port), &first, &last) != 0) return std::nullopt;
  const LidBlock lids{Lid{first}, subnet_.opt.lmc};
  if (!lids.is_legal() || last < lids.last()) return std::nullopt;
  return lids;
}

// With the LIDs that the smallest switch cannot forward.
LidSet LidReservations::reserved_lids() const {
  LidSet lids;
  for (unsigned lid = 1; lid <= limits::max_unicast_lid; ++lid) {
    if (manager_.used_lids[lid] != 0 || lid >= subnet_.max_ucast_lid_ho) {
      lids.add({static_cast<Lid>(lid)});
    }
  }
  return lids;
}

LidSet LidReservations::unavailable_lids() const {
  LidSet lids = discovered_lids(subnet_, [](auto&) { return true; });
  lids.add(reserved_lids());
  return lids;
}

void LidReservations::move(Guid port, LidBlock from) {
  release(port);
  const std::optional<LidBlock> lids = unavailable_lids().lowest_free(from.lmc);
  if (!lids) return;
  reserve(port, *lids);
  daemon_.info(fmt::format("loopback: the fabric uses {}, so port {:#018x} joins it with {}",
                           describe(from), raw(port), describe(*lids)));
}

void LidReservations::reserve(Guid port, LidBlock lids) {
  osm_db_guid2lid_set(manager_.p_g2l, raw(port), raw(lids.base),
                      static_cast<std::uint16_t>(lids.last()));
  std::fill_n(&manager_.used_lids[lids.first()], lids.size(), 1);
  unsaved_ = true;
}

void LidReservations::release(Guid port) {
  std::uint16_t first = 0;
  std::uint16_t last = 0;
  if (osm_db_guid2lid_get(manager_.p_g2l, raw(port), &first, &last) != 0) return;
  osm_db_guid2lid_delete(manager_.p_g2l, raw(port));
  // OpenSM marks no more of an entry than the LMC covers.
  const unsigned highest = std::min(
      {unsigned{last}, LidBlock{Lid{first}, subnet_.opt.lmc}.last(), limits::max_unicast_lid});
  for (unsigned lid = first; lid <= highest; ++lid) manager_.used_lids[lid] = 0;
}

}  // namespace osmlash
