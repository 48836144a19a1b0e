// Gives LIDs to uncabled ports and takes them away. Every change to a port goes through here.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "loopback/outcome.h"
#include "loopback/smp_channel.h"

namespace osmlash::loopback {

struct PortReport {
  LocalPort port;  // as last read
  Outcome outcome;
  std::string message;            // what was done or why not, without the port's name
  std::optional<Address> wanted;  // what the port was, or would be, set to
};

// Picks an address outside `taken`, or throws PortError.
using ChooseAddress = std::function<Address(const LidSet& taken)>;

enum class Edit : std::uint8_t { Assign, Replace, Clear };

// Good for one pass over the ports: it remembers which LIDs it has seen and given.
class PortEditor {
 public:
  // `ports` are all of the host's. The fabrics behind the linked ones among `windows` are searched
  // for LIDs in use, once, when the first LID is needed.
  PortEditor(std::vector<LocalPort> ports, std::vector<LocalPort> windows, Connect connect,
             bool dry_run);

  // Acts only on an uncabled InfiniBand port without a LID.
  PortReport assign(const LocalPort& port, const ChooseAddress& choose);
  // Acts on any uncabled InfiniBand port, in one Set.
  PortReport replace(const LocalPort& port, const ChooseAddress& choose);
  // Acts only on an uncabled InfiniBand port with a LID.
  PortReport clear(const LocalPort& port);

 private:
  PortReport edit(LocalPort port, Edit kind, const ChooseAddress& choose);
  void survey(SmpChannel& channel, const LocalPort& port);

  std::vector<LocalPort> ports_;
  std::vector<LocalPort> windows_;  // those not yet searched
  Connect connect_;
  bool dry_run_;
  LidSet taken_;
};

}  // namespace osmlash::loopback
