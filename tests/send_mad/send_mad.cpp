// Sends management packets that the stock tools cannot. Each line of input is a destination LID and
// the packet's first bytes, in decimal. Each line of output is the answer, or empty if none came.
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>

#include <cstdint>
#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr int packet_size = 256;
constexpr int timeout_ms = 10'000;

void exchange(int port, const std::string& line) {
  std::vector<std::uint8_t> buffer(umad_size() + packet_size);
  const std::span packet(static_cast<std::uint8_t*>(umad_get_mad(buffer.data())), packet_size);
  std::istringstream words(line);
  int lid = 0;
  words >> lid;
  for (std::uint8_t& byte : packet) {
    if (unsigned value = 0; words >> value) byte = static_cast<std::uint8_t>(value);
  }

  static std::map<int, int> agent_of_class;
  const int kind = packet[1];
  if (!agent_of_class.contains(kind)) {
    agent_of_class[kind] = umad_register(port, kind, packet[2], 0, nullptr);
  }
  const bool for_sa = kind == UMAD_CLASS_SUBN_ADM;
  umad_set_addr(buffer.data(), lid, for_sa ? 1 : 0, 0, for_sa ? static_cast<int>(UMAD_QKEY) : 0);
  int length = packet_size;
  if (umad_send(port, agent_of_class[kind], buffer.data(), length, timeout_ms, 0) == 0 &&
      packet[3] != UMAD_METHOD_TRAP && umad_recv(port, buffer.data(), &length, timeout_ms) >= 0 &&
      umad_status(buffer.data()) == 0) {
    for (const unsigned byte : packet) std::cout << byte << ' ';
  }
  std::cout << '\n';
}

}  // namespace

int main() {
  const int port = umad_open_port(nullptr, 0);
  if (port < 0) return 1;
  for (std::string line; std::getline(std::cin, line);) exchange(port, line);
  return umad_close_port(port);
}
