// Preloaded into a scan. With REFUSE="ATTRIBUTE HOPS", the devices that many hops away answer a
// request for that attribute with "not supported", which ibsim's never do.
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cstdlib>

extern "C" __attribute__((visibility("default"))) int umad_recv(int portid, void* umad, int* length,
                                                                int timeout_ms) {
  static auto* const receive = reinterpret_cast<decltype(umad_recv)*>(dlsym(RTLD_NEXT, __func__));
  const int agent = receive(portid, umad, length, timeout_ms);
  char* setting = std::getenv("REFUSE");
  if (agent < 0 || setting == nullptr) return agent;
  const long attribute = std::strtol(setting, &setting, 0);
  auto* smp = static_cast<umad_smp*>(umad_get_mad(umad));
  if (smp->mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE && be16toh(smp->attr_id) == attribute &&
      smp->hop_cnt == std::strtol(setting, nullptr, 0)) {
    smp->status |= htobe16(UMAD_STATUS_ATTR_NOT_SUPPORTED);
  }
  return agent;
}
