// Preloaded into opensm, this makes ibsim's devices as demanding as real ones. Switches advertise
// and carry out SL2VL Sets for all ports, which ibsim takes for a Set of one table. Any device can
// refuse or lose Sets of tables, die, lack its name, or turn Active before it is told to.
// tests/sim/strict.py writes the rules and reads the log.
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

constexpr std::uint32_t all_out_ports = 0x10000;
constexpr std::uint32_t all_in_ports = 0x20000;

// Byte offsets in NodeInfo, then in SwitchInfo.
constexpr int port_count = 3;
constexpr int node_guid = 12;
constexpr int optimized_sl2vl = 11;
constexpr int enhanced_port0 = 16;
constexpr int port_state = 32;  // in PortInfo
constexpr unsigned active = 4;

struct Device {
  unsigned first_port = 1;
  unsigned last_port = 0;
  unsigned long rules_version = 0;
  unsigned long sets = 0;  // under those rules
};

// A packet on its way, as opensm sent it.
struct Transaction {
  std::vector<char> packet;
  std::string fate = "taken";
  std::vector<std::uint32_t> tables_left;  // the modifiers that a Set for all ports still needs
  int timeout = 0;
};

struct State {
  std::mutex mutex;
  std::map<std::string, std::uint64_t> guid_at;  // by directed route
  std::map<std::uint64_t, Device> devices;
  std::map<std::uint32_t, Transaction> open;
  std::ofstream log{"strict.log", std::ios::app};
};

// Never destroyed, since opensm's threads outlive main.
State& state() {
  static auto* const only = new State;
  return *only;
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

umad_smp& smp_in(void* packet) { return *static_cast<umad_smp*>(umad_get_mad(packet)); }
std::uint32_t id_of(const umad_smp& smp) { return static_cast<std::uint32_t>(be64toh(smp.tid)); }
std::string route_of(const umad_smp& smp) {
  return {&smp.initial_path[1], &smp.initial_path[1] + smp.hop_cnt};
}

bool sets_table(const umad_smp& smp) {
  const unsigned attribute = be16toh(smp.attr_id);
  return smp.method == UMAD_METHOD_SET &&
         (attribute == UMAD_SM_ATTR_SLVL_TABLE || attribute == UMAD_SM_ATTR_VL_ARB_TABLE ||
          attribute == UMAD_SM_ATTR_LINEAR_FT || attribute == UMAD_SM_ATTR_MCAST_FT);
}

bool activates(const umad_smp& smp) {
  return smp.method == UMAD_METHOD_SET && be16toh(smp.attr_id) == UMAD_SM_ATTR_PORT_INFO &&
         (smp.data[port_state] & 15U) == active;
}

bool is_wide(const umad_smp& smp) {
  return sets_table(smp) && be16toh(smp.attr_id) == UMAD_SM_ATTR_SLVL_TABLE &&
         (be32toh(smp.attr_mod) & (all_in_ports | all_out_ports)) != 0;
}

// The file holds a version and then rules: a fault, a GUID or 0 for all, an attribute or 0 for all
// tables, and the number of Sets of tables that the device takes first.
std::string fate_of(std::uint64_t guid, const umad_smp& smp) {
  Device& device = state().devices[guid];
  std::ifstream rules("strict.rules");
  unsigned long version = 0;
  rules >> version;
  if (device.rules_version != version) device.sets = 0;
  device.rules_version = version;
  if (sets_table(smp)) ++device.sets;
  std::string fault;
  std::uint64_t victim = 0;
  unsigned attribute = 0;
  for (unsigned long spared = 0; rules >> fault >> victim >> attribute >> spared;) {
    if ((victim != 0 && victim != guid) || (spared > 0 && device.sets <= spared)) continue;
    if (fault == "die") return "unanswered";
    if (fault == "nameless" && be16toh(smp.attr_id) == UMAD_SM_ATTR_NODE_DESC) return fault;
    if ((fault == "early" || fault == "stuck") && activates(smp))
      return fault == "early" ? fault : "refused";
    if (!sets_table(smp) || (attribute != 0 && attribute != be16toh(smp.attr_id))) continue;
    if (fault == "lose") return "unanswered";
    if (fault == "refuse" || (fault == "refuse-wide" && is_wide(smp))) return "refused";
  }
  return "taken";
}

std::vector<std::uint32_t> tables_covered(const Device& device, std::uint32_t modifier) {
  const auto covers = [&](std::uint32_t all, unsigned named, unsigned port) {
    return (modifier & all) != 0 ? port >= device.first_port : port == (named & 0xff);
  };
  std::vector<std::uint32_t> tables;
  for (unsigned in = 0; in <= device.last_port; ++in) {
    for (unsigned out = 0; out <= device.last_port; ++out) {
      if (covers(all_in_ports, modifier >> 8, in) && covers(all_out_ports, modifier, out)) {
        tables.push_back(in << 8 | out);
      }
    }
  }
  return tables;
}

// What ibsim gets in its place. A Get changes nothing, and brings an answer to disguise.
std::vector<char> next_packet(Transaction& transaction) {
  std::vector<char> packet = transaction.packet;
  umad_smp& smp = smp_in(packet.data());
  if (transaction.fate != "taken" && transaction.fate != "early") smp.method = UMAD_METHOD_GET;
  if (!transaction.tables_left.empty()) {
    smp.attr_mod = htobe32(transaction.tables_left.back());
    transaction.tables_left.pop_back();
  }
  return packet;
}

std::vector<char> begin(void* packet, int timeout) {
  const std::lock_guard lock(state().mutex);
  const umad_smp& smp = smp_in(packet);
  Transaction& transaction = state().open[id_of(smp)] = {};
  const char* bytes = static_cast<char*>(packet);
  transaction.packet.assign(bytes, bytes + umad_size() + sizeof smp);
  transaction.timeout = timeout;
  // Only the answer to a NodeInfo tells who is at the end of its route.
  if (be16toh(smp.attr_id) == UMAD_SM_ATTR_NODE_INFO) return transaction.packet;
  const std::uint64_t guid = state().guid_at[route_of(smp)];
  transaction.fate = fate_of(guid, smp);
  if (transaction.fate == "taken" && is_wide(smp)) {
    transaction.tables_left = tables_covered(state().devices[guid], be32toh(smp.attr_mod));
  }
  if (sets_table(smp) || activates(smp)) {
    state().log << guid << ' ' << be16toh(smp.attr_id) << ' ' << be32toh(smp.attr_mod) << ' '
                << transaction.fate << ' ' << state().open.size() - 1;
    for (const unsigned byte : smp.data) state().log << ' ' << byte;
    state().log << std::endl;
  }
  return next_packet(transaction);
}

void learn_from(umad_smp& answer, Transaction& transaction) {
  const umad_smp& request = smp_in(transaction.packet.data());
  std::uint64_t& guid = state().guid_at[route_of(request)];
  if (be16toh(answer.attr_id) == UMAD_SM_ATTR_NODE_INFO) {
    std::memcpy(&guid, &answer.data[node_guid], sizeof guid);
    guid = be64toh(guid);
    state().devices[guid].last_port = answer.data[port_count];
    transaction.fate = fate_of(guid, request);
  } else if (be16toh(answer.attr_id) == UMAD_SM_ATTR_SWITCH_INFO) {
    state().devices[guid].first_port = (answer.data[enhanced_port0] & 0x08) != 0 ? 0 : 1;
    answer.data[optimized_sl2vl] |= 1;
  }
}

// Turns the packet into what opensm is to see, or returns the transaction's next one to send.
std::vector<char> finish(void* packet, int& timeout) {
  const std::lock_guard lock(state().mutex);
  umad_smp& smp = smp_in(packet);
  const bool answered = umad_status(packet) == 0;
  const auto found = state().open.find(id_of(smp));
  if (found == state().open.end() || (answered && smp.method != UMAD_METHOD_GET_RESP)) return {};
  Transaction& transaction = found->second;
  timeout = transaction.timeout;
  if (answered && !transaction.tables_left.empty()) return next_packet(transaction);
  if (answered) learn_from(smp, transaction);
  const umad_smp& request = smp_in(transaction.packet.data());
  smp.attr_mod = request.attr_mod;
  if (transaction.fate == "refused" || transaction.fate == "early")
    smp.status |= htobe16(UMAD_STATUS_INVALID_ATTR_VALUE);
  if (transaction.fate == "nameless") {
    const std::string name =
        "dhcp" + std::to_string(state().guid_at[route_of(request)] / 256 * 7 % 31);
    std::memset(smp.data, 0, sizeof smp.data);
    std::memcpy(smp.data, name.data(), name.size());
  }
  if (transaction.fate == "unanswered") {
    smp = request;
    static_cast<ib_user_mad_t*>(packet)->status = ETIMEDOUT;
  }
  state().open.erase(found);
  return {};
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms,
                         int retries) {
  static auto* const send = original<decltype(umad_send)>("umad_send");
  const umad_smp& smp = smp_in(umad);
  if (smp.mgmt_class != UMAD_CLASS_SUBN_DIRECTED_ROUTE || smp.method > UMAD_METHOD_SET) {
    return send(portid, agentid, umad, length, timeout_ms, retries);
  }
  return send(portid, agentid, begin(umad, timeout_ms).data(), length, timeout_ms, retries);
}

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  static auto* const receive = original<decltype(umad_recv)>("umad_recv");
  static auto* const send = original<decltype(umad_send)>("umad_send");
  for (const int room = *length;; *length = room) {
    const int agent = receive(portid, umad, length, timeout_ms);
    if (agent < 0 || smp_in(umad).mgmt_class != UMAD_CLASS_SUBN_DIRECTED_ROUTE) return agent;
    int timeout = 0;
    std::vector<char> next = finish(umad, timeout);
    if (next.empty()) return agent;
    send(portid, agent, next.data(), sizeof(umad_smp), timeout, 0);
  }
}

#pragma GCC visibility pop
