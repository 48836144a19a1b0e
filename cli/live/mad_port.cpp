#include "cli/live/mad_port.h"

#include <stdexcept>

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

Reply MadPort::ask_node(ib_portid_t node, unsigned attribute, unsigned modifier) const {
  ib_rpc_t request{};
  request.mgtclass = IB_SMI_DIRECT_CLASS;
  request.attr = {attribute, modifier};
  request.dataoffs = IB_SMP_DATA_OFFS;
  request.datasz = IB_SMP_DATA_SIZE;
  request.mkey = m_key_;
  return get(request, node, {});
}

Reply MadPort::ask_sa(ib_portid_t sa, unsigned attribute, std::uint64_t component_mask,
                      Reply record) const {
  ib_rpc_t request{};
  request.mgtclass = IB_SA_CLASS;
  request.attr = {attribute, 0};
  request.dataoffs = IB_SA_DATA_OFFS;
  request.datasz = IB_SA_DATA_SIZE;
  request.mask = component_mask;
  sa.qp = 1;
  sa.qkey = IB_DEFAULT_QP1_QKEY;
  return get(request, sa, record);
}

Reply MadPort::get(ib_rpc_t request, ib_portid_t target, Reply payload) const {
  request.method = IB_MAD_METHOD_GET;
  Reply reply;
  if (mad_rpc(port_.get(), &request, &target, payload.data.data(), reply.data.data()) != nullptr) {
    reply.outcome = Outcome::Answered;
  } else if (request.rstatus != 0) {
    reply.outcome = Outcome::Refused;
  }
  return reply;
}

}  // namespace osmlash
