#include "loopback/netdev.h"

#include <net/if_arp.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "loopback/local_port.h"

namespace osmlash::loopback {
namespace {

// Empty if there is no such attribute: not every entry of the folder is an interface.
std::string attribute(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

// An IPoIB hardware address ends in the port's GUID, so the bytes before it are shifted out.
Guid guid_in(const std::string& address) {
  std::istringstream bytes(address);
  std::uint64_t guid = 0;
  for (unsigned byte = 0; bytes >> std::hex >> byte; bytes.ignore()) guid = guid << 8 | byte;
  return Guid{guid};
}

}  // namespace

std::vector<Netdev> list_ipoib_netdevs(const std::filesystem::path& folder) {
  std::vector<Netdev> netdevs;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (attribute(path / "type") != std::to_string(ARPHRD_INFINIBAND)) continue;
    netdevs.push_back({path.filename(), guid_in(attribute(path / "address")),
                       attribute(path / "operstate") == "up", exists(path / "parent")});
  }
  std::ranges::sort(netdevs, natural_less, &Netdev::name);
  return netdevs;
}

}  // namespace osmlash::loopback
