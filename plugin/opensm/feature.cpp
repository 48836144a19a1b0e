#include "plugin/opensm/feature.h"

#include "base/text.h"

namespace osmlash {
namespace {

void write_line(osm_log_t& log, osm_log_level_t level, const char* label,
                std::string_view message) noexcept {
  // OpenSM formats each line into a buffer of 4096 bytes.
  try {
    osm_log(&log, level, "osmlash: %s%.3000s\n", label, printable(message).c_str());
  } catch (const std::exception&) {
    osm_log(&log, OSM_LOG_ERROR, "osmlash: error: out of memory\n");
  }
}

}  // namespace

Daemon::Daemon(osm_opensm_t& osm)
    : osm(osm), instance(cache_dir(), Guid{cl_ntoh64(osm.subn.sm_port_guid)}) {}

std::uint8_t Daemon::sm_state() const {
  cl_spinlock_acquire(&osm.sm.state_lock);
  const std::uint8_t state = osm.subn.sm_state;
  cl_spinlock_release(&osm.sm.state_lock);
  return state;
}

void Daemon::info(std::string_view message) const noexcept {
  write_line(osm.log, OSM_LOG_INFO, "", message);
}

void Daemon::warn(std::string_view message) const noexcept {
  write_line(osm.log, OSM_LOG_ERROR, "warning: ", message);
}

void Daemon::error(std::string_view message) const noexcept {
  write_line(osm.log, OSM_LOG_ERROR, "error: ", message);
}

void Daemon::log_failure(std::string_view task, const char* cause) const noexcept {
  try {
    error(std::string(task) + " failed: " + cause);
  } catch (const std::exception&) {
    error(task);
  }
}

std::filesystem::path Daemon::cache_dir() {
  const char* folder = std::getenv("OSM_CACHE_DIR");
  return folder != nullptr && *folder != '\0' ? folder : OSM_DEFAULT_CACHE_DIR;
}

}  // namespace osmlash
