// Preloaded into a scan. Every switch then answers whether adaptive routing is on, with the number
// in ADAPTIVE. ibsim drops that question, so it travels as a marked request for SwitchInfo.
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace {

constexpr std::uint16_t adaptive_routing_info = 0xff20;
constexpr std::uint32_t mark = 0xa5a5a5a5;

}  // namespace

extern "C" __attribute__((visibility("default"))) int umad_send(int portid, int agentid, void* umad,
                                                                int length, int timeout_ms,
                                                                int retries) {
  static auto* const send = reinterpret_cast<decltype(umad_send)*>(dlsym(RTLD_NEXT, __func__));
  auto* smp = static_cast<umad_smp*>(umad_get_mad(umad));
  if (be16toh(smp->attr_id) == adaptive_routing_info) {
    smp->attr_id = htobe16(UMAD_SM_ATTR_SWITCH_INFO);
    smp->attr_mod = mark;
  }
  return send(portid, agentid, umad, length, timeout_ms, retries);
}

extern "C" __attribute__((visibility("default"))) int umad_recv(int portid, void* umad, int* length,
                                                                int timeout_ms) {
  static auto* const receive = reinterpret_cast<decltype(umad_recv)*>(dlsym(RTLD_NEXT, __func__));
  const int agent = receive(portid, umad, length, timeout_ms);
  auto* smp = static_cast<umad_smp*>(umad_get_mad(umad));
  const char* setting = std::getenv("ADAPTIVE");
  if (agent >= 0 && setting != nullptr && smp->attr_mod == mark) {
    smp->attr_id = htobe16(adaptive_routing_info);
    smp->attr_mod = 0;
    std::memset(smp->data, 0, sizeof smp->data);
    smp->data[3] = static_cast<std::uint8_t>(std::strtol(setting, nullptr, 0));
  }
  return agent;
}
