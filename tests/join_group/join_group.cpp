// Joins a multicast group through the SA, as IPoIB does, and prints the answer.
//
//   join_group MGID PKEY [RATE]
//
// With RATE it insists on that rate and may create the group, as IPoIB does for every group but
// the broadcast group.
#include <arpa/inet.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

constexpr int timeout_ms = 20'000;

void require(bool held, const char* step) {
  if (held) return;
  std::fprintf(stderr, "join_group: cannot %s\n", step);
  std::exit(2);
}

umad_sa_packet join_request(const umad_port_t& port, int argc, char** argv) {
  umad_sa_mcmember_record record{};
  require(argc >= 3 && inet_pton(AF_INET6, argv[1], record.mgid) == 1, "read MGID PKEY [RATE]");
  std::memcpy(record.portgid, &port.gid_prefix, 8);
  std::memcpy(record.portgid + 8, &port.port_guid, 8);
  record.pkey = htobe16(static_cast<uint16_t>(std::strtoul(argv[2], nullptr, 0)));
  record.scope_state = UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER;
  uint64_t mask = UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID |
                  UMAD_SA_MCM_COMP_MASK_PKEY | UMAD_SA_MCM_COMP_MASK_JOIN_STATE;
  if (argc > 3) {
    record.qkey = htobe32(0x0b1b);
    record.rate = static_cast<uint8_t>(UMAD_SA_SELECTOR_EXACTLY << 6 | std::atoi(argv[3]));
    mask |= UMAD_SA_MCM_COMP_MASK_QKEY | UMAD_SA_MCM_COMP_MASK_TCLASS | UMAD_SA_MCM_COMP_MASK_SL |
            UMAD_SA_MCM_COMP_MASK_FLOW_LABEL | UMAD_SA_MCM_COMP_MASK_RATE_SEL |
            UMAD_SA_MCM_COMP_MASK_RATE;
  }
  umad_sa_packet packet{};
  packet.mad_hdr.base_version = UMAD_BASE_VERSION;
  packet.mad_hdr.mgmt_class = UMAD_CLASS_SUBN_ADM;
  packet.mad_hdr.class_version = UMAD_SA_CLASS_VERSION;
  packet.mad_hdr.method = UMAD_METHOD_SET;
  packet.mad_hdr.tid = htobe64(1);
  packet.mad_hdr.attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC);
  packet.comp_mask = htobe64(mask);
  std::memcpy(packet.data, &record, sizeof record);
  return packet;
}

}  // namespace

int main(int argc, char** argv) {
  umad_port_t port{};
  require(umad_get_port(nullptr, 0, &port) == 0, "find a port");
  const int device = umad_open_port(port.ca_name, port.portnum);
  const int agent = umad_register(device, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, nullptr);
  require(agent >= 0, "open the port");

  umad_sa_packet packet = join_request(port, argc, argv);
  int length = sizeof packet;
  std::vector<char> buffer(sizeof(ib_user_mad) + sizeof packet);
  std::memcpy(umad_get_mad(buffer.data()), &packet, sizeof packet);
  umad_set_addr(buffer.data(), static_cast<int>(port.sm_lid), 1, 0, static_cast<int>(UMAD_QKEY));
  require(umad_send(device, agent, buffer.data(), length, timeout_ms, 0) == 0, "send");
  require(umad_recv(device, buffer.data(), &length, timeout_ms) >= 0, "receive");
  require(umad_status(buffer.data()) == 0, "reach the SA");

  umad_sa_mcmember_record record{};
  std::memcpy(&packet, umad_get_mad(buffer.data()), sizeof packet);
  std::memcpy(&record, packet.data, sizeof record);
  if (packet.mad_hdr.status == 0) {
    std::printf("joined rate=%d mtu=%d\n", record.rate & 0x3f, record.mtu & 0x3f);
  } else {
    std::printf("refused 0x%04x\n", be16toh(packet.mad_hdr.status));
  }
  umad_close_port(device);
  umad_release_port(&port);
  return 0;
}
