// Sends subnet management packets through OpenSM's own queue, and learns what became of each.
// OpenSM's cache gets every good answer, as if OpenSM had asked. For the sweeper thread, without
// the subnet's lock, which OpenSM needs to receive the answers.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <unordered_map>

#include "controller/devices.h"
#include "maintenance/part.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// There is one, made while the plugin is created, when no packet is on its way yet.
class SmpSender {
 public:
  explicit SmpSender(osm_opensm_t& osm);
  ~SmpSender();
  SmpSender(const SmpSender&) = delete;
  SmpSender& operator=(const SmpSender&) = delete;

  // Returns when each packet has its fate; they may land in any order. Each device has only a few
  // in flight. One that leaves the same packet unanswered time after time is given up, and the rest
  // of its packets stay unsent.
  void send(const Fabric& fabric, std::span<Packet> packets);
  // Gives those devices another chance.
  void start_sweep() { given_up_.clear(); }

  // The answers to OpenSM's own multicast writes since the last call, by switch and modifier.
  using Overheard = std::map<std::pair<Guid, std::uint32_t>, Fate>;
  Overheard take_multicast_answers();

 private:
  // One of OpenSM's receivers, in front of which we listen.
  struct Receiver {
    SmpSender* sender;
    cl_disp_reg_handle_t registration;
    cl_pfn_msgrcv_cb_t callback = registration->pfn_rcv_callback;
    const void* context = registration->context;
  };

  static void receive(void* receiver, void* packet) noexcept;
  bool is_for_opensm(const osm_madw_t& answer);
  bool exchange(const Fabric& fabric, std::span<Packet* const> wave);
  void post(Guid node, Packet& packet);

  osm_opensm_t& osm_;
  std::array<Receiver, 5> receivers_;
  std::set<Place> given_up_;  // end ports

  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Packet*> in_flight_;  // by transaction
  Overheard overheard_;
};

}  // namespace osmlash
