#include "loopback/smp_channel.h"

#include <endian.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "loopback/outcome.h"

namespace osmlash::loopback {

Attribute SmpChannel::get(std::uint16_t attribute, std::uint32_t modifier,
                          std::optional<PortNumber> out) {
  umad_smp question = request(UMAD_METHOD_GET, attribute, modifier);
  if (out) {
    question.hop_cnt = 1;
    question.initial_path[1] = raw(*out);
  }
  return ask(question);
}

PortInfo SmpChannel::get_port_info(PortNumber port) {
  return {get(UMAD_SM_ATTR_PORT_INFO, raw(port))};
}

void SmpChannel::set_port_info(PortNumber port, const Attribute& bytes) {
  umad_smp question = request(UMAD_METHOD_SET, UMAD_SM_ATTR_PORT_INFO, raw(port));
  std::copy(bytes.begin(), bytes.end(), question.data);
  ask(question);
}

bool SmpChannel::same_transaction(const umad_smp& a, const umad_smp& b) {
  return static_cast<std::uint32_t>(be64toh(a.tid ^ b.tid)) == 0;
}

umad_smp SmpChannel::request(std::uint8_t method, std::uint16_t attribute,
                             std::uint32_t modifier) const {
  umad_smp packet{};
  packet.base_version = UMAD_BASE_VERSION;
  packet.mgmt_class = UMAD_CLASS_SUBN_DIRECTED_ROUTE;
  packet.class_version = 1;
  packet.method = method;
  packet.attr_id = htobe16(attribute);
  packet.attr_mod = htobe32(modifier);
  packet.mkey = htobe64(m_key_);
  packet.dr_slid = packet.dr_dlid = 0xffff;  // the permissive LID
  return packet;
}

Attribute SmpChannel::ask(const umad_smp& question) {
  const std::optional<umad_smp> answer = exchange(question);
  if (!answer) {
    throw PortError(Outcome::Silent,
                    "does not answer management packets; look for firmware errors in the kernel "
                    "log (a port also stays silent to a wrong M_Key at protection level 2 or 3)");
  }
  if (const int status = be16toh(answer->status) & ~UMAD_SMP_DIRECTION; status != 0) {
    throw PortError(Outcome::Rejected,
                    fmt::format("the adapter rejected the request with status {:#06x}", status));
  }
  return std::bit_cast<Attribute>(answer->data);
}

}  // namespace osmlash::loopback
