// The operator's qos_* options, read as OpenSM reads them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "fabric/tables.h"

namespace osmlash {

struct ArbitrationEntry {
  Vl vl{};
  std::uint8_t weight = 0;
  bool operator==(const ArbitrationEntry&) const = default;
};

struct Arbitration {
  std::vector<ArbitrationEntry> high;
  std::vector<ArbitrationEntry> low;
  bool operator==(const Arbitration&) const = default;
};

// The settings for one kind of port, with the names of the options that they came from. A name is
// empty where OpenSM's default applies.
struct PortQos {
  Sl2Vl sl2vl;
  Arbitration arbitration;
  std::string sl2vl_option = "qos_sl2vl";
  std::string low_option = "qos_vlarb_low";
  std::string high_option{};
};

struct QosSettings {
  PortQos switch_port;
  PortQos management_port;
  PortQos ca;
  PortQos router;
  Sl sm_sl{};
};

// Missing entries are 0.
Sl2Vl parse_sl2vl(const std::string& text);
std::vector<ArbitrationEntry> parse_arbitration(const std::string& text);

}  // namespace osmlash
