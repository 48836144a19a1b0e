#include "loopback/attributes.h"

namespace osmlash::loopback {
namespace {

// `width` bits, starting `offset` bits into the attribute, most significant first.
struct Field {
  unsigned offset;
  unsigned width;
};

constexpr Field node_type{16, 8};
constexpr Field num_ports{24, 8};

constexpr Field linear_fdb_top{48, 16};

constexpr Field m_key{0, 64};
constexpr Field lid{128, 16};
constexpr Field master_sm_lid{144, 16};
constexpr Field link_width_enabled{232, 8};
constexpr Field port_state{260, 4};
constexpr Field port_physical_state{264, 4};
constexpr Field link_down_default_state{268, 4};
constexpr Field m_key_protect_bits{272, 2};
constexpr Field lmc{277, 3};
constexpr Field link_speed_enabled{284, 4};
constexpr Field m_key_violation_count{352, 16};
constexpr Field client_reregister{408, 1};
constexpr Field link_speed_ext_enabled{507, 5};

template <class T>
T get(const Attribute& bytes, Field field) {
  std::uint64_t value = 0;
  for (unsigned bit = field.offset; bit < field.offset + field.width; ++bit) {
    value = value << 1 | ((unsigned{bytes.at(bit / 8)} >> (7 - bit % 8)) & 1U);
  }
  return static_cast<T>(value);
}

void put(Attribute& bytes, Field field, std::uint64_t value) {
  for (unsigned bit = field.offset + field.width; bit-- > field.offset; value >>= 1) {
    const unsigned mask = 0x80U >> (bit % 8);
    std::uint8_t& byte = bytes.at(bit / 8);
    byte = static_cast<std::uint8_t>((value & 1) != 0 ? byte | mask : byte & ~mask);
  }
}

}  // namespace

bool NodeInfo::is_switch() const { return get<unsigned>(bytes, node_type) == 2; }

unsigned NodeInfo::port_count() const { return get<unsigned>(bytes, num_ports); }

Lid SwitchInfo::highest_routed_lid() const { return get<Lid>(bytes, linear_fdb_top); }

PortStatus PortInfo::status() const {
  return {get<unsigned>(bytes, port_state),
          get<unsigned>(bytes, port_physical_state),
          {{get<Lid>(bytes, lid), get<std::uint8_t>(bytes, lmc)}, get<Lid>(bytes, master_sm_lid)}};
}

// At protection level 0 a port shows its key to anyone. At level 1 it shows 0 to a wrong key.
bool PortInfo::has_other_m_key(std::uint64_t offered) const {
  const auto shown = get<std::uint64_t>(bytes, m_key);
  return shown != 0 ? shown != offered : get<unsigned>(bytes, m_key_protect_bits) != 0;
}

unsigned PortInfo::m_key_violations() const { return get<unsigned>(bytes, m_key_violation_count); }

Attribute PortInfo::with_address(const Address& address) const {
  Attribute result = bytes;
  // In a Set these are commands, and 0 means "no change". Echoing them could bounce the link.
  for (const Field field :
       {link_width_enabled, port_state, port_physical_state, link_down_default_state,
        link_speed_enabled, client_reregister, link_speed_ext_enabled}) {
    put(result, field, 0);
  }
  put(result, lid, raw(address.lids.base));
  put(result, lmc, address.lids.lmc);
  put(result, master_sm_lid, raw(address.sm_lid));
  return result;
}

}  // namespace osmlash::loopback
