// A stand-in for libibumad, for LD_PRELOAD. It adds adapters to those that the real library has, so
// an opensm can run on the simulator's adapter and see these beside it.
//
// Each port is a file ADAPTER.PORT in the folder $FAKE_UMAD, with a name and a number on each line.
// tests/sim/fake_host.py writes and explains them.
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

namespace fs = std::filesystem;
using Values = std::map<std::string, std::uint64_t>;

constexpr int first_device = 5000;  // above any descriptor, the simulator's included
constexpr std::uint16_t bad_value_status = 0x1c;

struct Device {
  fs::path file;
  unsigned port = 0;
  std::optional<umad_smp> answer;
  int status = 0;
};
thread_local std::map<int, Device> devices;

fs::path folder() { return std::getenv("FAKE_UMAD"); }

fs::path file_of(const std::string& adapter, int port) {
  return folder() / (adapter + "." + std::to_string(port));
}

bool is_fake(const char* adapter) { return adapter != nullptr && exists(file_of(adapter, 1)); }

Values load(const fs::path& file) {
  Values values;
  std::ifstream input(file);
  for (std::string name; input >> name;) input >> values[name];
  return values;
}

void store(const fs::path& file, const Values& values) {
  const fs::path draft = folder() / "draft";
  std::ofstream output(draft);
  for (const auto& [name, value] : values) output << name << ' ' << value << '\n';
  output.close();
  rename(draft, file);
}

constexpr std::pair<const char*, MAD_FIELDS> address_fields[] = {
    {"lid", IB_PORT_LID_F}, {"lmc", IB_PORT_LMC_F}, {"sm_lid", IB_PORT_SMLID_F}};
constexpr std::pair<const char*, MAD_FIELDS> status_fields[] = {
    {"state", IB_PORT_STATE_F},
    {"physical_state", IB_PORT_PHYS_STATE_F},
    {"protection", IB_PORT_MKEY_PROT_BITS_F},
    {"violations", IB_PORT_MKEY_VIOL_F}};

void write_port_info(Values& port, bool key_matches, std::uint8_t* data) {
  std::memset(data, 0, UMAD_LEN_SMP_DATA);
  const auto put = [&](const auto& fields) {
    for (const auto& [name, field] : fields) {
      mad_set_field(data, 0, field, static_cast<std::uint32_t>(port[name]));
    }
  };
  put(address_fields);
  put(status_fields);
  mad_set_field64(data, 0, IB_PORT_MKEY_F,
                  key_matches || port["protection"] == 0 ? port["m_key"] : 0);
}

// Returns the status. As on hardware, a Set that echoes the port's states is an error.
std::uint16_t take_port_info(Values& port, std::uint8_t* data) {
  if (port["rejects"] != 0 || mad_get_field(data, 0, IB_PORT_STATE_F) != 0 ||
      mad_get_field(data, 0, IB_PORT_PHYS_STATE_F) != 0) {
    return bad_value_status;
  }
  const unsigned lid = mad_get_field(data, 0, IB_PORT_LID_F);
  if (port["unicast_only"] != 0 && (lid == 0 || lid > IB_MAX_UCAST_LID)) return bad_value_status;
  if (port["forgets"] != 0) return 0;
  for (const auto& [name, field] : address_fields) port[name] = mad_get_field(data, 0, field);
  port["m_key"] = mad_get_field64(data, 0, IB_PORT_MKEY_F);
  return 0;
}

// The neighbour is a switch that has LID 1 and forwards the LIDs up to `fabric_lids`.
void answer_as_switch(Values& port, umad_smp& packet) {
  const auto top = static_cast<std::uint32_t>(port["fabric_lids"]);
  const unsigned attribute = be16toh(packet.attr_id);
  if (attribute == UMAD_SM_ATTR_NODE_INFO) {
    mad_set_field(packet.data, 0, IB_NODE_TYPE_F, IB_NODE_SWITCH);
  } else if (attribute == UMAD_SM_ATTR_PORT_INFO) {
    mad_set_field(packet.data, 0, IB_PORT_LID_F, 1);
  } else if (attribute == UMAD_SM_ATTR_SWITCH_INFO) {
    mad_set_field(packet.data, 0, IB_SW_LINEAR_FDB_TOP_F, top);
  } else {
    for (unsigned i = 0; i < UMAD_LEN_SMP_DATA; ++i) {
      packet.data[i] = be32toh(packet.attr_mod) * UMAD_LEN_SMP_DATA + i <= top ? 1 : 255;
    }
  }
}

// Turns the request into its answer, or returns false to drop it.
bool answer(Values& port, unsigned number, umad_smp& packet) {
  const bool is_set = packet.method == UMAD_METHOD_SET;
  packet.method = UMAD_METHOD_GET_RESP;
  packet.status = htobe16(UMAD_SMP_DIRECTION);
  ++port[is_set ? "sets" : "gets"];
  if (port["silent"] != 0) return false;
  if (packet.hop_cnt != 0) {
    answer_as_switch(port, packet);
    return port["fabric_lids"] != 0 && packet.initial_path[1] == number;
  }
  const bool key_matches = port["m_key"] == 0 || port["m_key"] == be64toh(packet.mkey);
  if (!key_matches && (is_set || port["protection"] >= 2)) {
    ++port["violations"];
    return false;
  }
  if (be16toh(packet.attr_id) != UMAD_SM_ATTR_PORT_INFO) return true;
  if (be32toh(packet.attr_mod) != number) {
    packet.status |= htobe16(bad_value_status);
  } else if (is_set) {
    packet.status |= htobe16(take_port_info(port, packet.data));
  }
  write_port_info(port, key_matches, packet.data);
  return !(is_set && port["loses_answers"] != 0);
}

}  // namespace

extern "C" {

int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max) {
  // Without the simulator, the real adapters are those of the machine that runs the tests.
  int count = std::getenv("IBSIM_SOCKNAME") != nullptr ? REAL(umad_get_cas_names)(cas, max) : 0;
  for (const auto& entry : fs::directory_iterator(folder())) {
    if (entry.path().extension() == ".1" && count < max) {
      std::snprintf(cas[count++], UMAD_CA_NAME_LEN, "%s", entry.path().stem().c_str());
    }
  }
  return count;
}

int umad_get_ca(const char* ca_name, umad_ca_t* ca) {
  if (!is_fake(ca_name)) return REAL(umad_get_ca)(ca_name, ca);
  *ca = {};
  ca->node_type = IB_NODE_CA;
  for (int number = 1; exists(file_of(ca_name, number)); ++number) {
    Values values = load(file_of(ca_name, number));
    const auto value = [&](const char* name) { return static_cast<unsigned>(values[name]); };
    auto* port = static_cast<umad_port_t*>(std::calloc(1, sizeof(umad_port_t)));
    port->portnum = ca->numports = number;
    port->port_guid = htobe64(values["guid"]);
    port->base_lid = value("lid");
    port->lmc = value("lmc");
    port->sm_lid = value("sm_lid");
    port->state = value("listed_down") != 0 ? 1 : value("state");
    port->phys_state = value("listed_down") != 0 ? 2 : value("physical_state");
    std::snprintf(port->link_layer, sizeof port->link_layer, "%s",
                  value("ethernet") != 0 ? "Ethernet" : "InfiniBand");
    ca->ports[number] = port;  // the real umad_release_ca frees it
  }
  return 0;
}

int umad_get_ca_portguids(const char* ca_name, __be64* portguids, int max) {
  return is_fake(ca_name) ? 0 : REAL(umad_get_ca_portguids)(ca_name, portguids, max);
}

int umad_open_port(const char* ca_name, int portnum) {
  if (!is_fake(ca_name)) return REAL(umad_open_port)(ca_name, portnum);
  Values values = load(file_of(ca_name, portnum));
  if (values["no_module"] != 0) return -EOPNOTSUPP;
  if (values["no_permission"] != 0) {
    errno = EACCES;
    return -EIO;
  }
  const int device = devices.empty() ? first_device : devices.rbegin()->first + 1;
  devices[device] = {file_of(ca_name, portnum), static_cast<unsigned>(portnum), {}, 0};
  return device;
}

int umad_close_port(int portid) {
  return devices.erase(portid) != 0 ? 0 : REAL(umad_close_port)(portid);
}

int umad_register(int portid, int mgmt_class, int mgmt_version, std::uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)]) {
  if (portid < first_device) {
    return REAL(umad_register)(portid, mgmt_class, mgmt_version, rmpp_version, method_mask);
  }
  return load(devices.at(portid).file)["virtual_function"] != 0 ? -EPERM : 0;
}

int umad_unregister(int portid, int agentid) {
  return portid < first_device ? REAL(umad_unregister)(portid, agentid) : 0;
}

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  if (portid < first_device) {
    return REAL(umad_send)(portid, agentid, umad, length, timeout_ms, retries);
  }
  Device& device = devices.at(portid);
  std::memcpy(&device.answer.emplace(), umad_get_mad(umad), sizeof(umad_smp));
  Values port = load(device.file);
  device.status = answer(port, device.port, *device.answer) ? 0 : ETIMEDOUT;
  store(device.file, port);
  return 0;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  if (portid < first_device) return REAL(umad_recv)(portid, umad, length, timeout_ms);
  Device& device = devices.at(portid);
  if (!device.answer) return -ETIMEDOUT;
  std::memcpy(umad_get_mad(umad), &*device.answer, sizeof(umad_smp));
  static_cast<ib_user_mad_t*>(umad)->status = static_cast<std::uint32_t>(device.status);
  device.answer.reset();
  return 0;
}

}  // extern "C"
