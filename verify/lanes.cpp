#include "verify/lanes.h"

#include <algorithm>

namespace osmlash::verify {

// Is shown every table in use, and so learns which SLs are alike.
class Lanes::Survey {
 public:
  explicit Survey(SlSet deliberate_drops) : deliberate_(deliberate_drops) {
    for (const Sl sl : all_sls) {
      alike_[raw(sl)] =
          (deliberate_ & bit_of(sl)) != 0 ? deliberate_ : static_cast<SlSet>(~deliberate_);
    }
  }

  Gate gate_of(Sl2Vl table, unsigned data_vls) {
    // Nearly all tables repeat one of the last few.
    for (const Known& known : recent_) {
      if (known.table == table && known.data_vls == data_vls) return known.gate;
    }
    Gate gate;
    std::array<SlSet, 16> sls_on{};
    for (const Sl sl : all_sls) {
      const Vl vl = table[sl];
      sls_on[raw(vl)] |= bit_of(sl);
      if (vl != drop_vl && raw(vl) < data_vls) {
        gate.passes |= bit_of(sl);
      } else if (vl != drop_vl || (deliberate_ & bit_of(sl)) == 0) {
        gate.faults |= bit_of(sl);
      }
    }
    for (const Sl sl : all_sls) alike_[raw(sl)] &= sls_on[raw(table[sl])];
    recent_[++misses_ % recent_.size()] = {table, data_vls, gate};
    return gate;
  }

  SlSet lowest_alike(Sl sl) const {
    return bit_of(static_cast<Sl>(std::countr_zero(alike_[raw(sl)])));
  }

  static inline const IdRange<Sl> all_sls{0, sl_count};

 private:
  struct Known {
    Sl2Vl table;
    unsigned data_vls = UINT32_MAX;
    Gate gate;
  };
  SlSet deliberate_;
  std::array<SlSet, sl_count> alike_{};
  std::array<Known, 4> recent_{};
  std::size_t misses_ = 0;
};

Lanes::Lanes(const Fabric& routed, const SwitchGraph& switch_graph, const Tables& judged,
             const Traffic& assumed)
    : fabric(routed), graph(switch_graph), tables(judged), traffic(assumed) {
  for (const SwitchId sw : graph.switches.ids()) {
    stride_ = std::max(stride_, graph.switches[sw].link_at.size());
    row_count_ = std::max(row_count_, static_cast<unsigned>(row_count_of(tables.sl2vl, sw)));
  }
  rows_.resize(graph.switches.size() * stride_);

  Survey survey(traffic.deliberate_drops);
  for (const SwitchId sw : graph.switches.ids()) survey_switch(sw, survey);
  source_gates_.reserve(graph.endpoints.size());
  for (const Endpoint& end : graph.endpoints) {
    source_gates_.push_back(end.is_adapter() ? survey.gate_of(table_of(tables.sl2vl, end.port),
                                                              fabric.port(end.port).data_vls)
                                             : Gate{UINT16_MAX, 0});
  }
  for (const Sl sl : Survey::all_sls) class_of_[raw(sl)] = survey.lowest_alike(sl);
  classes_ = classes_of(UINT16_MAX);
  unasked_ = classes_of(traffic.unasked_sls);
}

void Lanes::survey_switch(SwitchId sw, Survey& survey) {
  const auto& ports = fabric.nodes[graph.switches[sw].node].ports;
  for (const PortNumber port : ports.ids()) {
    rows_[slot(sw, port)] = static_cast<std::uint8_t>(row_of(tables.sl2vl, sw, port));
    if (port != PortNumber{0} && !ports[port].peer) continue;
    const bool known = !tables.sl2vl.unknown.contains({graph.switches[sw].node, port});
    for (unsigned row = 0; row < row_count_of(tables.sl2vl, sw); ++row) {
      const Gate found =
          known ? survey.gate_of(table(sw, row, port), ports[port].data_vls) : Gate{};
      if (found.passes == UINT16_MAX) continue;
      gates_.resize(slot_count() * row_count_, {UINT16_MAX, 0});
      gates_[slot(sw, port) * row_count_ + row] = found;
    }
  }
}

SlSet Lanes::classes_of(SlSet sls) const {
  SlSet classes = 0;
  for_each_in<Sl>(sls, [&](Sl sl) { classes |= class_of(sl); });
  return classes;
}

SlSet Lanes::members_of(SlSet classes) const {
  SlSet sls = 0;
  for (const Sl sl : Survey::all_sls) {
    if ((class_of(sl) & classes) != 0) sls |= bit_of(sl);
  }
  return sls;
}

}  // namespace osmlash::verify
