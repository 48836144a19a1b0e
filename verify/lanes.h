// What the SL2VL tables and the assumed traffic mean for a packet at each port.
//
// SLs that every table treats alike form a class, and the lowest stands for all. Every SlSet that
// the checker passes around holds only such SLs, usually just one or a few.
#pragma once

#include <array>

#include "verify/checker.h"
#include "verify/sl2vl_rows.h"

namespace osmlash::verify {

// What an out-port does with each SL.
struct Gate {
  SlSet passes = 0;
  SlSet faults = 0;  // dropped, and not deliberately
};

class Lanes {
 public:
  Lanes(const Fabric& routed, const SwitchGraph& switch_graph, const Tables& judged,
        const Traffic& assumed);

  const Fabric& fabric;
  const SwitchGraph& graph;
  const Tables& tables;
  const Traffic& traffic;

  SlSet classes() const { return classes_; }
  SlSet classes_of(SlSet sls) const;
  SlSet members_of(SlSet classes) const;

  bool takes_part(const Endpoint& end) const { return end.is_adapter() || traffic.with_switches; }
  // The classes on which one LID sends to another.
  SlSet sent(Lid source, bool from_host, Lid destination, bool to_host) const {
    const Sl path_sl = tables.path_sls.at(source, destination);
    if (path_sl == no_path) return 0;
    SlSet sls = from_host || (to_host && traffic.with_replies) ? unasked_ : 0;
    if (!traffic.on_path_sl) return sls;
    sls |= class_of(path_sl);
    if (traffic.with_replies) sls |= class_of(tables.path_sls.at(destination, source));
    return sls;
  }

  // Equal for LIDs that sent() cannot tell apart.
  std::size_t kind(const Endpoint& end, Lid lid) const {
    return 2 * tables.path_sls.group(lid) + (unasked_ != 0 && end.is_adapter() ? 1 : 0);
  }

  // The most rows that a switch has.
  unsigned row_count() const { return row_count_; }
  unsigned row(SwitchId sw, PortNumber in) const { return rows_[slot(sw, in)]; }
  Sl2Vl table(SwitchId sw, unsigned row, PortNumber out) const {
    return table_of(tables.sl2vl, sw, row, out);
  }

  // Whether any switch drops any SL.
  bool lossy() const { return !gates_.empty(); }
  Gate gate(SwitchId sw, unsigned row, PortNumber out) const {
    return lossy() ? gates_[slot(sw, out) * row_count_ + row] : Gate{UINT16_MAX, 0};
  }
  // At the port from which an endpoint sends.
  Gate gate(const Endpoint& source) const {
    return source_gates_[static_cast<std::size_t>(&source - graph.endpoints.data())];
  }

  // A dense number for a port of a switch.
  std::size_t slot(SwitchId sw, PortNumber port) const { return raw(sw) * stride_ + raw(port); }
  std::size_t slot_count() const { return rows_.size(); }

 private:
  class Survey;
  SlSet class_of(Sl sl) const { return raw(sl) < sl_count ? class_of_[raw(sl)] : 0; }
  void survey_switch(SwitchId sw, Survey& survey);

  std::array<SlSet, sl_count> class_of_{};
  SlSet classes_ = 0;
  SlSet unasked_ = 0;
  unsigned row_count_ = 1;
  std::size_t stride_ = 0;
  std::vector<std::uint8_t> rows_;
  std::vector<Gate> gates_;
  std::vector<Gate> source_gates_;
};

}  // namespace osmlash::verify
