// Management packets of our own on the port that OpenSM is bound to.
//
// OpenSM's cache will not do, because it keeps no LID for a port that is Down. Nor will a second
// umad device: the simulator's library would hand it all of OpenSM's packets. So this is one more
// agent on OpenSM's own device, registered through OpenSM's libibumad layer.
#pragma once

#include <condition_variable>
#include <mutex>

#include "loopback/smp_channel.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

class SmPortAgent {
 public:
  // Must run before OpenSM binds the port, since the simulator's library gives the requests of
  // other subnet managers to whichever agent came last.
  explicit SmPortAgent(osm_opensm_t& osm);
  ~SmPortAgent();
  SmPortAgent(const SmPortAgent&) = delete;
  SmPortAgent& operator=(const SmPortAgent&) = delete;

  // For one thread only.
  std::unique_ptr<loopback::SmpChannel> open(std::uint64_t m_key);

 private:
  class Channel;

  static void on_answer(osm_madw_t* answer, void* self, osm_madw_t* request) noexcept;
  static void on_failure(void* self, osm_madw_t* request) noexcept;
  void finish(osm_madw_t* request, osm_madw_t* answer) noexcept;

  osm_opensm_t& osm_;
  std::mutex mutex_;
  std::condition_variable finished_;
  const osm_madw_t* awaited_ = nullptr;
  std::optional<umad_smp> answer_;
  osm_bind_handle_t binding_ = nullptr;
};

}  // namespace osmlash
