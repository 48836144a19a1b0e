// Sends subnet management packets through OpenSM's own queue, and learns what became of each.
//
// It knows the attributes of the SL2VL, arbitration and linear forwarding tables. OpenSM's cache of
// those gets every good answer to a Set, as if OpenSM had sent it.
#pragma once

#include <array>
#include <cstring>
#include <mutex>
#include <set>
#include <span>
#include <unordered_map>

#include "fabric/ids.h"
#include "plugin/opensm/opensm.h"

namespace osmlash {

// A Set that is unanswered may or may not have been carried out.
enum class Fate : std::uint8_t { Unsent, Taken, Refused, Unanswered };

// Holds no pointer into the subnet, so it stays valid without the lock.
struct Smp {
  // A Get. `end_port` is a host's port, or port 0 of a switch.
  Smp(const osm_physp_t& end_port, ib_net16_t attribute, std::uint32_t modifier);

  // A Set.
  template <class Table>
  Smp(const osm_physp_t& end_port, ib_net16_t attribute, std::uint32_t modifier, const Table& table)
      : Smp(end_port, attribute, modifier) {
    static_assert(sizeof table <= IB_SMP_DATA_SIZE);
    is_set = true;
    std::memcpy(data.data(), &table, sizeof table);
  }

  Guid node;
  Guid port;
  osm_dr_path_t route;
  ib_net64_t m_key;
  ib_net16_t attribute;
  std::uint32_t modifier;
  bool is_set = false;
  bool is_slow = false;                               // it gets long_transaction_timeout
  std::array<std::uint8_t, IB_SMP_DATA_SIZE> data{};  // once taken, the answer
  Fate fate = Fate::Unsent;
};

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
  //
  // For the sweeper thread, without the subnet's lock, which OpenSM needs to receive the answers.
  void send(std::span<Smp> packets);

  // Gives those devices another chance.
  void start_sweep() { given_up_.clear(); }

 private:
  // One of OpenSM's receivers, in front of which we listen.
  struct Receiver {
    SmpSender* sender;
    cl_disp_reg_handle_t registration;
    cl_pfn_msgrcv_cb_t callback = registration->pfn_rcv_callback;
    const void* context = registration->context;
  };

  static void receive(void* receiver, void* packet) noexcept;
  bool exchange(std::span<Smp* const> wave);
  void post(Smp& packet);

  osm_opensm_t& osm_;
  std::array<Receiver, 3> receivers_;
  std::set<Guid> given_up_;  // end ports

  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Smp*> in_flight_;  // by transaction
};

}  // namespace osmlash
