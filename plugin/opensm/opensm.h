// OpenSM's headers, made fit for C++. Include these through this file only.
#pragma once

// clang-format off
#include <opensm/osm_config.h>  // first, because it decides the layout of the structs

#define delete delete_  // NOLINT: a member of osm_event_plugin_t has this name
#include <opensm/osm_event_plugin.h>
#undef delete

#include <opensm/osm_opensm.h>
#include <opensm/osm_version.h>
// clang-format on

#include <cstdint>
#include <vector>

// The executable exports these, but no header declares them.
extern "C" {
int wait_for_pending_transactions(osm_stats_t* stats);
int osm_link_mgr_process(osm_sm_t* sm, std::uint8_t link_state);
int osm_mcast_mgr_process(osm_sm_t* sm, boolean_t config_all);
}

namespace osmlash {

// The objects in one of OpenSM's maps. T must start with its map item.
template <class T>
std::vector<T*> items_of(const cl_qmap_t& map) {
  std::vector<T*> items;
  items.reserve(cl_qmap_count(&map));
  for (auto* item = cl_qmap_head(&map); item != cl_qmap_end(&map); item = cl_qmap_next(item)) {
    items.push_back(reinterpret_cast<T*>(item));
  }
  return items;
}

// Holds the subnet's lock, which is not recursive, for a scope.
class SubnetLock {
 public:
  explicit SubnetLock(osm_opensm_t& osm) : lock_(osm.lock) { cl_plock_excl_acquire(&lock_); }
  ~SubnetLock() { cl_plock_release(&lock_); }
  SubnetLock(const SubnetLock&) = delete;
  SubnetLock& operator=(const SubnetLock&) = delete;

 private:
  cl_plock_t& lock_;
};

}  // namespace osmlash
