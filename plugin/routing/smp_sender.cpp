#include "plugin/routing/smp_sender.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "plugin/routing/subnet_reader.h"

namespace osmlash {
namespace {

// The kernel owns the upper half.
std::uint32_t transaction_of(const ib_smp_t& smp) {
  return static_cast<std::uint32_t>(cl_ntoh64(smp.trans_id));
}

// What OpenSM's receiver needs to find the cache.
osm_madw_context_t context_for(const osm_physp_t& end_port, const Packet& packet) {
  osm_madw_context_t context{};
  const ib_net64_t node = end_port.p_node->node_info.node_guid;
  const boolean_t set = packet.written ? TRUE : FALSE;
  if (packet.table == Table::Sl2Vl) context.slvl_context = {node, end_port.port_guid, set};
  if (packet.table == Table::Arbitration) context.vla_context = {node, end_port.port_guid, set};
  if (packet.table == Table::Forwarding) context.lft_context = {node, set};
  return context;
}

ib_net16_t attribute_of(Table table) {
  const std::array<ib_net16_t, 5> attributes{IB_MAD_ATTR_LIN_FWD_TBL, IB_MAD_ATTR_SLVL_TABLE,
                                             IB_MAD_ATTR_VL_ARBITRATION, IB_MAD_ATTR_MCAST_FWD_TBL,
                                             IB_MAD_ATTR_PORT_INFO};
  return attributes.at(raw(table));
}

// The SA answers from one of these, and OpenSM complains if the other differs.
void cache_entries(osm_subn_t& subnet, Guid node, const Packet& packet) {
  osm_switch_t* sw = osm_get_switch_by_guid(&subnet, cl_hton64(raw(node)));
  const std::size_t first = packet.modifier * block_size;
  if (sw == nullptr || first + block_size > sw->lft_size) return;
  for (std::uint8_t* table : {sw->lft, sw->new_lft})
    std::ranges::copy(packet.answer, table + first);
}

void redirect(cl_disp_reg_handle_t handle, cl_pfn_msgrcv_cb_t callback, const void* context) {
  auto* registration = const_cast<cl_disp_reg_info_t*>(handle);
  registration->pfn_rcv_callback = callback;
  registration->context = context;
}

// The packets for one device.
class DeviceQueue {
 public:
  void add(Packet& packet) { waiting_.push_back(&packet); }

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
  Packet* in_slot(std::size_t slot) const {
    return slot < flying_.size() ? flying_[slot].packet : nullptr;
  }

 private:
  struct Try {
    Packet* packet;
    unsigned count;
  };

  std::vector<Packet*> waiting_;
  std::size_t next_ = 0;
  std::vector<Try> flying_;
};

// A switch answers slowly, so the devices take turns.
std::vector<Packet*> interleave(const std::map<Place, DeviceQueue>& queues) {
  std::vector<Packet*> wave;
  for (std::size_t slot = 0; slot < limits::table_writes_at_once; ++slot) {
    for (const auto& [port, queue] : queues) {
      if (Packet* packet = queue.in_slot(slot)) wave.push_back(packet);
    }
  }
  return wave;
}

}  // namespace

SmpSender::SmpSender(osm_opensm_t& osm)
    : osm_(osm),
      receivers_{{{this, osm.sm.slvl_disp_h},
                  {this, osm.sm.vla_disp_h},
                  {this, osm.sm.lft_disp_h},
                  {this, osm.sm.mft_disp_h},
                  {this, osm.sm.pi_disp_h}}} {
  for (Receiver& receiver : receivers_) redirect(receiver.registration, receive, &receiver);
}

SmpSender::~SmpSender() {
  if (osm_exit_flag != 0) return;  // OpenSM has freed its receivers
  for (const Receiver& receiver : receivers_) {
    redirect(receiver.registration, receiver.callback, receiver.context);
  }
}

void SmpSender::send(const Fabric& fabric, std::span<Packet> packets) {
  std::map<Place, DeviceQueue> queues;
  for (Packet& packet : packets) {
    const Place end_port{fabric.nodes[packet.node].guid, packet.end_port};
    if (!given_up_.contains(end_port)) queues[end_port].add(packet);
  }
  do {
    for (auto queue = queues.begin(); queue != queues.end();) {
      const bool alive = queue->second.advance();
      if (!alive) given_up_.insert(queue->first);
      queue = alive && !queue->second.is_done() ? std::next(queue) : queues.erase(queue);
    }
  } while (!queues.empty() && exchange(fabric, interleave(queues)));
  const SubnetLock lock(osm_);
  for (const Packet& packet : packets) {
    if (packet.table == Table::Forwarding && packet.fate == Fate::Taken)
      cache_entries(osm_.subn, fabric.nodes[packet.node].guid, packet);
  }
}

SmpSender::Overheard SmpSender::take_multicast_answers() {
  const std::lock_guard lock(mutex_);
  return std::exchange(overheard_, {});
}

// False if OpenSM is shutting down.
bool SmpSender::exchange(const Fabric& fabric, std::span<Packet* const> wave) {
  const auto finish = [&] {
    const bool running = wait_for_pending_transactions(&osm_.stats) == 0;
    const std::lock_guard lock(mutex_);
    in_flight_.clear();
    return running;
  };
  try {
    const SubnetLock lock(osm_);  // as OpenSM does, so no answer is handled before all are queued
    for (Packet* packet : wave) post(fabric.nodes[packet->node].guid, *packet);
  } catch (...) {
    finish();  // no answer may go to a packet that is gone
    throw;
  }
  return finish();
}

void SmpSender::post(Guid node, Packet& packet) {
  packet.fate = Fate::Unanswered;
  const osm_physp_t* end_port = physp_at(osm_.subn, {node, packet.end_port});
  if (end_port == nullptr) return;
  const osm_madw_context_t context = context_for(*end_port, packet);
  const Block data = packet.written.value_or(Block{});
  osm_madw_t* request = osm_prepare_req_set(
      &osm_.sm, &end_port->dr_path, data.data(), data.size(), attribute_of(packet.table),
      cl_hton32(packet.modifier), FALSE, ib_port_info_get_m_key(&end_port->port_info),
      is_wide(packet) ? osm_.subn.opt.long_transaction_timeout : 0, CL_DISP_MSGID_NONE, &context);
  if (request == nullptr) return;
  ib_smp_t& smp = *osm_madw_get_smp_ptr(request);
  if (!packet.written) smp.method = IB_MAD_METHOD_GET;
  {
    const std::lock_guard lock(mutex_);
    in_flight_[transaction_of(smp)] = &packet;
  }
  osm_send_req_mad(&osm_.sm, request);
}

// On OpenSM's dispatcher threads, for its own packets too.
void SmpSender::receive(void* receiver, void* packet) noexcept {
  const Receiver& next = *static_cast<Receiver*>(receiver);
  bool passes = true;
  try {
    passes = next.sender->is_for_opensm(*static_cast<osm_madw_t*>(packet));
  } catch (const std::bad_alloc&) {
    // The block then counts as unanswered.
  }
  if (passes) next.callback(const_cast<void*>(next.context), packet);
}

bool SmpSender::is_for_opensm(const osm_madw_t& answer) {
  const ib_smp_t& smp = *osm_madw_get_smp_ptr(&answer);
  const ib_net16_t status = ib_smp_get_status(&smp);
  // A busy device is asked again.
  const Fate fate = status == 0                    ? Fate::Taken
                    : status == IB_MAD_STATUS_BUSY ? Fate::Unanswered
                                                   : Fate::Refused;
  const std::lock_guard lock(mutex_);
  const auto ours = in_flight_.find(transaction_of(smp));
  if (ours == in_flight_.end()) {
    if (smp.attr_id == IB_MAD_ATTR_MCAST_FWD_TBL)
      overheard_[{Guid{cl_ntoh64(answer.context.mft_context.node_guid)}, cl_ntoh32(smp.attr_mod)}] =
          fate;
    return true;
  }
  Packet& sent = *ours->second;
  sent.fate = fate;
  std::copy_n(smp.data, block_size, sent.answer.begin());
  // With suppress_sl2vl_mad_status_errors, OpenSM would cache a refused table.
  return fate == Fate::Taken && sent.table <= Table::Arbitration &&
         (sent.written || sent.table == Table::Sl2Vl);
}

}  // namespace osmlash
