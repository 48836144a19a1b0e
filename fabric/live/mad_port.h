// A local port that asks questions. It has no way to set anything.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fabric/live/scan.h"
#include "fabric/mad_fields.h"

namespace osmlash {

using Payload = std::array<std::uint8_t, IB_SA_DATA_SIZE>;

enum class ReplyKind : std::uint8_t { Answered, Refused, Silent };

struct Reply {
  ReplyKind kind = ReplyKind::Silent;
  Payload data{};
};

// Each call gives one reply for each request. Once the other side falls silent, no more are sent.
class MadPort {
 public:
  // Throws std::runtime_error.
  explicit MadPort(const ScanOptions& options);

  std::vector<Reply> ask_node(const ib_portid_t& node, unsigned attribute,
                              std::span<const unsigned> modifiers) const;
  // Each record has the fields that `component_mask` names.
  std::vector<Reply> ask_sa(ib_portid_t sa, unsigned attribute, std::uint64_t component_mask,
                            std::span<const Payload> records) const;

 private:
  struct Request {
    ib_rpc_t header;
    ib_portid_t target;
    Payload data;
  };

  std::vector<Reply> get(std::vector<Request> requests, std::size_t at_once) const;
  void try_at_once(std::span<Request> requests, std::span<Reply> replies) const;
  Reply get_patiently(Request request) const;

  std::unique_ptr<ibmad_port, void (*)(ibmad_port*)> port_;
  std::uint64_t m_key_;
};

}  // namespace osmlash
