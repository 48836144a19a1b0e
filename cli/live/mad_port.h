// A local port that asks questions, one at a time. It has no way to set anything.
#pragma once

#include <infiniband/mad.h>

#include <array>
#include <cstdint>
#include <memory>

#include "cli/live/scan.h"

namespace osmlash {

enum class Outcome : std::uint8_t { Answered, Refused, Silent };

struct Reply {
  Outcome outcome = Outcome::Silent;
  std::array<std::uint8_t, IB_SA_DATA_SIZE> data{};
};

// libibmad's accessor, for data that it only reads.
inline unsigned field_of(const std::uint8_t* data, MAD_FIELDS field) {
  return mad_get_field(const_cast<std::uint8_t*>(data), 0, field);
}

class MadPort {
 public:
  // Throws std::runtime_error.
  explicit MadPort(const ScanOptions& options);

  Reply ask_node(ib_portid_t node, unsigned attribute, unsigned modifier) const;
  // `record` has the fields that `component_mask` names.
  Reply ask_sa(ib_portid_t sa, unsigned attribute, std::uint64_t component_mask,
               Reply record) const;

 private:
  Reply get(ib_rpc_t request, ib_portid_t target, Reply payload) const;

  std::unique_ptr<ibmad_port, void (*)(ibmad_port*)> port_;
  std::uint64_t m_key_;
};

}  // namespace osmlash
