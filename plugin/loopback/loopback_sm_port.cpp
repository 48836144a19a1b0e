#include "plugin/loopback/loopback_sm_port.h"

#include <bit>
#include <cstring>
#include <new>
#include <stdexcept>

namespace osmlash {

class SmPortAgent::Channel : public loopback::SmpChannel {
 public:
  Channel(SmPortAgent& agent, std::uint64_t m_key) : SmpChannel(m_key), agent_(agent) {}

 private:
  std::optional<umad_smp> exchange(umad_smp request) override {
    osm_opensm_t& osm = agent_.osm_;
    osm_madw_t* packet = osm_mad_pool_get(&osm.mad_pool, agent_.binding_, sizeof request, nullptr);
    if (packet == nullptr) throw std::bad_alloc();
    // All agents share one table of open transactions, in which 0 marks a free slot.
    while (request.tid == 0) {
      request.tid = cl_hton64(static_cast<std::uint32_t>(cl_atomic_inc(&osm.sm.sm_trans_id)));
    }
    std::memcpy(osm_madw_get_mad_ptr(packet), &request, sizeof request);

    std::unique_lock lock(agent_.mutex_);
    agent_.awaited_ = packet;
    agent_.answer_.reset();
    lock.unlock();  // a send that fails calls back at once
    osm_vendor_send(agent_.binding_, packet, TRUE);
    lock.lock();
    agent_.finished_.wait_for(lock, longest_wait, [&] { return agent_.awaited_ == nullptr; });
    return agent_.answer_;
  }

  SmPortAgent& agent_;
};

SmPortAgent::SmPortAgent(osm_opensm_t& osm) : osm_(osm) {
  osm_bind_info_t wanted{};
  wanted.port_guid = osm.subn.sm_port_guid;
  wanted.mad_class = IB_MCLASS_SUBN_DIR;
  wanted.class_version = 1;
  wanted.timeout = limits::local_smp_timeout.count();
  wanted.retries = limits::local_smp_attempts - 1;
  binding_ = osm_vendor_bind(osm.p_vendor, &wanted, &osm.mad_pool, on_answer, on_failure, this);
  if (binding_ == nullptr) throw std::runtime_error("cannot open OpenSM's port for loopback");
}

// Waits for a callback that is running, and allows no more.
SmPortAgent::~SmPortAgent() { osm_vendor_unbind(binding_); }

std::unique_ptr<loopback::SmpChannel> SmPortAgent::open(std::uint64_t m_key) {
  return std::make_unique<Channel>(*this, m_key);
}

void SmPortAgent::on_answer(osm_madw_t* answer, void* self, osm_madw_t* request) noexcept {
  static_cast<SmPortAgent*>(self)->finish(request, answer);
}

void SmPortAgent::on_failure(void* self, osm_madw_t* request) noexcept {
  static_cast<SmPortAgent*>(self)->finish(request, nullptr);
}

// Either may be null. Both are ours to free.
void SmPortAgent::finish(osm_madw_t* request, osm_madw_t* answer) noexcept {
  {
    const std::lock_guard lock(mutex_);
    if (request != nullptr && request == awaited_) {
      if (answer != nullptr) answer_ = std::bit_cast<umad_smp>(*osm_madw_get_smp_ptr(answer));
      awaited_ = nullptr;
      finished_.notify_one();
    }
  }
  for (osm_madw_t* packet : {request, answer}) {
    if (packet != nullptr) osm_mad_pool_put(&osm_.mad_pool, packet);
  }
}

}  // namespace osmlash
