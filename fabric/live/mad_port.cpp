#include "fabric/live/mad_port.h"

#include <infiniband/umad.h>

#include <algorithm>
#include <stdexcept>

#include "base/limits.h"

namespace osmlash {

MadPort::MadPort(const ScanOptions& options)
    : port_(nullptr, mad_rpc_close_port), m_key_(options.m_key) {
  std::array<int, 2> classes{IB_SMI_DIRECT_CLASS, IB_SA_CLASS};
  std::string ca = options.ca;
  madrpc_show_errors(0);
  port_.reset(mad_rpc_open_port(ca.empty() ? nullptr : ca.data(), options.port, classes.data(),
                                classes.size()));
  if (!port_) throw std::runtime_error("cannot open the InfiniBand port");
}

std::vector<Reply> MadPort::ask_node(const ib_portid_t& node, unsigned attribute,
                                     std::span<const unsigned> modifiers) const {
  ib_rpc_t header{};
  header.mgtclass = IB_SMI_DIRECT_CLASS;
  header.dataoffs = IB_SMP_DATA_OFFS;
  header.datasz = IB_SMP_DATA_SIZE;
  header.mkey = m_key_;
  std::vector<Request> requests;
  for (const unsigned modifier : modifiers) {
    header.attr = {attribute, modifier};
    requests.push_back({header, node, {}});
  }
  return get(std::move(requests), limits::live_smps_at_once);
}

std::vector<Reply> MadPort::ask_sa(ib_portid_t sa, unsigned attribute, std::uint64_t component_mask,
                                   std::span<const Payload> records) const {
  ib_rpc_t header{};
  header.mgtclass = IB_SA_CLASS;
  header.attr = {attribute, 0};
  header.dataoffs = IB_SA_DATA_OFFS;
  header.datasz = IB_SA_DATA_SIZE;
  header.mask = component_mask;
  sa.qp = 1;
  sa.qkey = IB_DEFAULT_QP1_QKEY;
  std::vector<Request> requests;
  for (const Payload& record : records) requests.push_back({header, sa, record});
  return get(std::move(requests), limits::live_queries_at_once);
}

std::vector<Reply> MadPort::get(std::vector<Request> requests, std::size_t at_once) const {
  for (Request& request : requests) request.header.method = IB_MAD_METHOD_GET;
  std::vector<Reply> replies(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (i % at_once == 0) {
      try_at_once(std::span(requests).subspan(i, std::min(at_once, requests.size() - i)),
                  std::span(replies).subspan(i));
    }
    if (replies[i].kind != ReplyKind::Answered) replies[i] = get_patiently(requests[i]);
    if (replies[i].kind == ReplyKind::Silent) break;
  }
  return replies;
}

// Takes only plain successes. Retries, redirections and refusals are left to libibmad.
void MadPort::try_at_once(std::span<Request> requests, std::span<Reply> replies) const {
  const int descriptor = mad_rpc_portid(port_.get());
  const int timeout = mad_get_timeout(port_.get(), 0);
  std::vector<std::uint8_t> packet(umad_size() + IB_MAD_SIZE);
  std::size_t awaited = 0;
  for (Request& request : requests) {
    std::ranges::fill(packet, 0);
    request.header.trid = mad_trid();
    const int length = mad_build_pkt(packet.data(), &request.header, &request.target, nullptr,
                                     request.data.data());
    const int agent = mad_rpc_class_agent(port_.get(), request.header.mgtclass);
    if (length > 0 && umad_send(descriptor, agent, packet.data(), length, timeout, 0) == 0)
      ++awaited;
  }
  while (awaited > 0) {
    int length = IB_MAD_SIZE;
    if (umad_recv(descriptor, packet.data(), &length, 2 * timeout) < 0) return;
    auto* mad = static_cast<std::uint8_t*>(umad_get_mad(packet.data()));
    // The kernel keeps the upper half of a transaction id for itself.
    const auto id = static_cast<std::uint32_t>(mad_get_field64(mad, 0, IB_MAD_TRID_F));
    const auto asked = std::ranges::find(requests, id, [](const Request& request) {
      return static_cast<std::uint32_t>(request.header.trid);
    });
    if (asked == requests.end()) continue;
    --awaited;
    if (umad_status(packet.data()) != 0 || field_of(mad, IB_DRSMP_STATUS_F) != 0) continue;
    Reply& reply = replies[static_cast<std::size_t>(asked - requests.begin())];
    reply.kind = ReplyKind::Answered;
    std::copy_n(mad + asked->header.dataoffs, asked->header.datasz, reply.data.begin());
  }
}

Reply MadPort::get_patiently(Request request) const {
  request.header.trid = 0;
  Reply reply;
  if (mad_rpc(port_.get(), &request.header, &request.target, request.data.data(),
              reply.data.data()) != nullptr) {
    reply.kind = ReplyKind::Answered;
  } else if (request.header.rstatus != 0) {
    reply.kind = ReplyKind::Refused;
  }
  return reply;
}

}  // namespace osmlash
