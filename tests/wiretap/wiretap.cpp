// Preloaded into opensm, between it and libibumad. It lists every subnet management Set in the file
// wiretap.log, and makes port 1 of any 1X link claim a single VL, which ibsim cannot.
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cstdio>

namespace {

// Byte offsets in PortInfo.
constexpr int link_width_active = 31;
constexpr int port_state = 32;
constexpr int vl_cap = 37;

umad_smp* smp_in(void* buffer) {
  auto* smp = static_cast<umad_smp*>(umad_get_mad(buffer));
  return smp->mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE ? smp : nullptr;
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

#pragma GCC visibility push(default)

// A line holds the attribute, the directed route, the modifier, and the state that a PortInfo sets.
extern "C" int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms,
                         int retries) {
  static std::FILE* const log = std::fopen("wiretap.log", "w");
  if (const umad_smp* smp = smp_in(umad); smp != nullptr && smp->method == UMAD_METHOD_SET) {
    flockfile(log);
    std::fprintf(log, "%u 0", be16toh(smp->attr_id));
    for (unsigned hop = 1; hop <= smp->hop_cnt; ++hop) {
      std::fprintf(log, ",%u", smp->initial_path[hop]);
    }
    const bool is_port_info = be16toh(smp->attr_id) == UMAD_SM_ATTR_PORT_INFO;
    std::fprintf(log, " %u %d\n", be32toh(smp->attr_mod),
                 is_port_info ? smp->data[port_state] & 15 : 0);
    std::fflush(log);
    funlockfile(log);
  }
  static auto* const send = original<decltype(umad_send)>("umad_send");
  return send(portid, agentid, umad, length, timeout_ms, retries);
}

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  static auto* const receive = original<decltype(umad_recv)>("umad_recv");
  const int agent = receive(portid, umad, length, timeout_ms);
  umad_smp* smp = agent >= 0 ? smp_in(umad) : nullptr;
  if (smp != nullptr && be16toh(smp->attr_id) == UMAD_SM_ATTR_PORT_INFO &&
      (be32toh(smp->attr_mod) & 0xff) == 1 && smp->data[link_width_active] == 1) {
    smp->data[vl_cap] = 0x10 | (smp->data[vl_cap] & 15);
  }
  return agent;
}

#pragma GCC visibility pop
