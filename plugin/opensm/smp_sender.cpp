#include "plugin/opensm/smp_sender.h"

#include <map>

#include "base/limits.h"

namespace osmlash {
namespace {

// The kernel owns the upper half.
std::uint32_t transaction_of(const ib_smp_t& smp) {
  return static_cast<std::uint32_t>(cl_ntoh64(smp.trans_id));
}

// What OpenSM's receiver needs to find the cache.
osm_madw_context_t context_for(const Smp& packet) {
  osm_madw_context_t context{};
  const ib_net64_t node = cl_hton64(raw(packet.node));
  const ib_net64_t port = cl_hton64(raw(packet.port));
  const boolean_t set = packet.is_set ? TRUE : FALSE;
  if (packet.attribute == IB_MAD_ATTR_SLVL_TABLE) context.slvl_context = {node, port, set};
  if (packet.attribute == IB_MAD_ATTR_VL_ARBITRATION) context.vla_context = {node, port, set};
  if (packet.attribute == IB_MAD_ATTR_LIN_FWD_TBL) context.lft_context = {node, set};
  return context;
}

void redirect(cl_disp_reg_handle_t handle, cl_pfn_msgrcv_cb_t callback, const void* context) {
  auto* registration = const_cast<cl_disp_reg_info_t*>(handle);
  registration->pfn_rcv_callback = callback;
  registration->context = context;
}

// The packets for one device.
class DeviceQueue {
 public:
  void add(Smp& packet) { waiting_.push_back(&packet); }

  // Keeps what went unanswered in flight, and tops that up. False if the device is to be given up.
  bool advance() {
    std::erase_if(flying_, [](const Try& sent) { return sent.packet->fate != Fate::Unanswered; });
    for (Try& again : flying_) {
      if (++again.count > limits::table_send_attempts) return false;
    }
    while (flying_.size() < limits::table_writes_at_once && next_ < waiting_.size()) {
      flying_.push_back({waiting_[next_++], 1});
    }
    return true;
  }

  bool is_done() const { return flying_.empty(); }
  Smp* in_slot(std::size_t slot) const {
    return slot < flying_.size() ? flying_[slot].packet : nullptr;
  }

 private:
  struct Try {
    Smp* packet;
    unsigned count;
  };

  std::vector<Smp*> waiting_;
  std::size_t next_ = 0;
  std::vector<Try> flying_;
};

// A switch answers slowly, so the devices take turns.
std::vector<Smp*> interleave(const std::map<Guid, DeviceQueue>& queues) {
  std::vector<Smp*> wave;
  for (std::size_t slot = 0; slot < limits::table_writes_at_once; ++slot) {
    for (const auto& [port, queue] : queues) {
      if (Smp* packet = queue.in_slot(slot)) wave.push_back(packet);
    }
  }
  return wave;
}

}  // namespace

Smp::Smp(const osm_physp_t& end_port, ib_net16_t attribute, std::uint32_t modifier)
    : node{cl_ntoh64(end_port.p_node->node_info.node_guid)},
      port{cl_ntoh64(end_port.port_guid)},
      route(end_port.dr_path),
      m_key(ib_port_info_get_m_key(&end_port.port_info)),
      attribute(attribute),
      modifier(modifier) {}

SmpSender::SmpSender(osm_opensm_t& osm)
    : osm_(osm),
      receivers_{
          {{this, osm.sm.slvl_disp_h}, {this, osm.sm.vla_disp_h}, {this, osm.sm.lft_disp_h}}} {
  for (Receiver& receiver : receivers_) redirect(receiver.registration, receive, &receiver);
}

SmpSender::~SmpSender() {
  if (osm_exit_flag != 0) return;  // OpenSM has freed its receivers
  for (const Receiver& receiver : receivers_) {
    redirect(receiver.registration, receiver.callback, receiver.context);
  }
}

void SmpSender::send(std::span<Smp> packets) {
  std::map<Guid, DeviceQueue> queues;
  for (Smp& packet : packets) {
    if (!given_up_.contains(packet.port)) queues[packet.port].add(packet);
  }
  do {
    for (auto queue = queues.begin(); queue != queues.end();) {
      const bool alive = queue->second.advance();
      if (!alive) given_up_.insert(queue->first);
      queue = alive && !queue->second.is_done() ? std::next(queue) : queues.erase(queue);
    }
  } while (!queues.empty() && exchange(interleave(queues)));
}

// False if OpenSM is shutting down.
bool SmpSender::exchange(std::span<Smp* const> wave) {
  const auto finish = [&] {
    const bool running = wait_for_pending_transactions(&osm_.stats) == 0;
    const std::lock_guard lock(mutex_);
    in_flight_.clear();
    return running;
  };
  try {
    const SubnetLock lock(osm_);  // as OpenSM does, so no answer is handled before all are queued
    for (Smp* packet : wave) post(*packet);
  } catch (...) {
    finish();  // no answer may go to a packet that is gone
    throw;
  }
  return finish();
}

void SmpSender::post(Smp& packet) {
  packet.fate = Fate::Unanswered;
  const osm_madw_context_t context = context_for(packet);
  osm_madw_t* request = osm_prepare_req_set(
      &osm_.sm, &packet.route, packet.data.data(), packet.data.size(), packet.attribute,
      cl_hton32(packet.modifier), FALSE, packet.m_key,
      packet.is_slow ? osm_.subn.opt.long_transaction_timeout : 0, CL_DISP_MSGID_NONE, &context);
  if (request == nullptr) return;
  ib_smp_t& smp = *osm_madw_get_smp_ptr(request);
  if (!packet.is_set) smp.method = IB_MAD_METHOD_GET;
  {
    const std::lock_guard lock(mutex_);
    in_flight_[transaction_of(smp)] = &packet;
  }
  osm_send_req_mad(&osm_.sm, request);
}

// On OpenSM's dispatcher threads, for its own packets too.
void SmpSender::receive(void* receiver, void* packet) noexcept {
  const Receiver& next = *static_cast<Receiver*>(receiver);
  const ib_smp_t& smp = *osm_madw_get_smp_ptr(static_cast<osm_madw_t*>(packet));
  const ib_net16_t status = ib_smp_get_status(&smp);
  {
    const std::lock_guard lock(next.sender->mutex_);
    const auto ours = next.sender->in_flight_.find(transaction_of(smp));
    if (ours != next.sender->in_flight_.end()) {
      Smp& sent = *ours->second;
      // A busy device is asked again. With suppress_sl2vl_mad_status_errors, OpenSM would cache a
      // refused table.
      if (status != 0 && status != IB_MAD_STATUS_BUSY) sent.fate = Fate::Refused;
      if (status != 0) return;
      sent.fate = Fate::Taken;
      std::memcpy(sent.data.data(), smp.data, sent.data.size());
      // OpenSM has no room yet for the forwarding table of a switch that it has not routed.
      if (!sent.is_set && sent.attribute == IB_MAD_ATTR_LIN_FWD_TBL) return;
    }
  }
  next.callback(const_cast<void*>(next.context), packet);
}

}  // namespace osmlash
