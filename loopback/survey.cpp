#include "loopback/survey.h"

#include <algorithm>

#include "loopback/outcome.h"

namespace osmlash::loopback {
namespace {

void add_forwarded_lids(SmpChannel& channel, PortNumber port, LidSet& lids) {
  const SwitchInfo info{channel.get(UMAD_SM_ATTR_SWITCH_INFO, 0, port)};
  const unsigned top = std::min<unsigned>(raw(info.highest_routed_lid()), limits::max_unicast_lid);
  Attribute block{};
  constexpr unsigned block_size = std::tuple_size_v<Attribute>;
  for (unsigned lid = 0; lid <= top; ++lid) {
    if (lid % block_size == 0) block = channel.get(UMAD_SM_ATTR_LINEAR_FT, lid / block_size, port);
    if (block.at(lid % block_size) != raw(no_port)) lids.add({static_cast<Lid>(lid)});
  }
}

}  // namespace

LidSet lids_behind(SmpChannel& channel, PortNumber port) {
  LidSet lids;
  try {
    lids.add(PortInfo{channel.get(UMAD_SM_ATTR_PORT_INFO, 0, port)}.status().address.lids);
    if (NodeInfo{channel.get(UMAD_SM_ATTR_NODE_INFO, 0, port)}.is_switch()) {
      add_forwarded_lids(channel, port, lids);
    }
  } catch (const PortError&) {
    // A LID that is missed does no harm: the subnet manager replaces it when the cable goes in.
  }
  return lids;
}

LidSet lids_of_unlisted_ports(SmpChannel& channel, PortNumber listed) {
  LidSet lids;
  try {
    const unsigned count = NodeInfo{channel.get(UMAD_SM_ATTR_NODE_INFO, 0)}.port_count();
    for (unsigned number = raw(listed) + 1U; number <= count; ++number) {
      const auto port = static_cast<PortNumber>(number);
      const PortStatus status = channel.get_port_info(port).status();
      lids.add(status.address.lids);
      if (!status.is_uncabled()) lids.add(lids_behind(channel, port));
    }
  } catch (const PortError&) {
    // An adapter need not speak of one port through another.
  }
  return lids;
}

}  // namespace osmlash::loopback
