// Keeps OpenSM from giving the LID of an uncabled port to anyone else.
//
// A reservation is an ordinary entry of guid2lid, so the port keeps its LID when the cable goes in.
// OpenSM wipes that table for -r and on leaving standby. It also trusts it blindly: an entry is
// made only for LIDs that are free, or two ports would get the same.
#pragma once

#include <atomic>
#include <optional>

#include "loopback/lid_record.h"
#include "loopback/local_port.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// The public methods take the subnet's lock, which also guards the members.
class LidReservations {
 public:
  explicit LidReservations(const Daemon& daemon);

  // An address for a port without one: the LID it has had before if that is free, else the lowest
  // free one. None while OpenSM has yet to number the fabric. Throws PortError if no LID is left.
  std::optional<loopback::Address> claim(Guid port, loopback::LidSet taken);

  // Reserves again what an uncabled port holds. False if we gave it that and it is now another's.
  bool renew(const loopback::LocalPort& port);

  // For the moment between discovery and numbering. Reserves what an earlier run gave. A LID chosen
  // while the fabric was out of sight may be that of a port at work, which OpenSM would renumber in
  // our favour: ours moves instead.
  void prepare_for_numbering();

  // Writes what has changed to the cache folder.
  void save();

 private:
  bool is_settled() const;
  std::optional<loopback::LidBlock> entry_of(Guid port) const;
  loopback::LidSet reserved_lids() const;
  loopback::LidSet unavailable_lids() const;
  void move(Guid port, loopback::LidBlock from);
  void reserve(Guid port, loopback::LidBlock lids);
  void release(Guid port);

  const Daemon& daemon_;
  osm_subn_t& subnet_;
  osm_lid_mgr_t& manager_;
  std::filesystem::path file_;
  loopback::LidRecord given_;
  std::atomic<bool> unsaved_ = false;
};

}  // namespace osmlash
