#include "loopback/attributes.h"

#include "fabric/mad_fields.h"

namespace osmlash::loopback {
namespace {

template <class T = unsigned>
T get(const Attribute& bytes, MAD_FIELDS field) {
  return static_cast<T>(field_of(bytes.data(), field));
}

}  // namespace

bool NodeInfo::is_switch() const { return get(bytes, IB_NODE_TYPE_F) == IB_NODE_SWITCH; }

unsigned NodeInfo::port_count() const { return get(bytes, IB_NODE_NPORTS_F); }

Lid SwitchInfo::highest_routed_lid() const { return get<Lid>(bytes, IB_SW_LINEAR_FDB_TOP_F); }

PortStatus PortInfo::status() const {
  const LidBlock lids{get<Lid>(bytes, IB_PORT_LID_F), get<std::uint8_t>(bytes, IB_PORT_LMC_F)};
  return {get(bytes, IB_PORT_STATE_F),
          get(bytes, IB_PORT_PHYS_STATE_F),
          {lids, get<Lid>(bytes, IB_PORT_SMLID_F)}};
}

// At protection level 0 a port shows its key to anyone. At level 1 it shows 0 to a wrong key.
bool PortInfo::has_other_m_key(std::uint64_t offered) const {
  const std::uint64_t shown = mad_get_field64(Attribute(bytes).data(), 0, IB_PORT_MKEY_F);
  return shown != 0 ? shown != offered : get(bytes, IB_PORT_MKEY_PROT_BITS_F) != 0;
}

unsigned PortInfo::m_key_violations() const { return get(bytes, IB_PORT_MKEY_VIOL_F); }

Attribute PortInfo::with_address(const Address& address) const {
  Attribute result = bytes;
  // In a Set these are commands, and 0 means "no change". Echoing them could bounce the link.
  for (const MAD_FIELDS field :
       {IB_PORT_LINK_WIDTH_ENABLED_F, IB_PORT_STATE_F, IB_PORT_PHYS_STATE_F,
        IB_PORT_LINK_DOWN_DEF_F, IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_CLIENT_REREG_F,
        IB_PORT_LINK_SPEED_EXT_ENABLED_F}) {
    mad_set_field(result.data(), 0, field, 0);
  }
  mad_set_field(result.data(), 0, IB_PORT_LID_F, raw(address.lids.base));
  mad_set_field(result.data(), 0, IB_PORT_LMC_F, address.lids.lmc);
  mad_set_field(result.data(), 0, IB_PORT_SMLID_F, raw(address.sm_lid));
  return result;
}

}  // namespace osmlash::loopback
