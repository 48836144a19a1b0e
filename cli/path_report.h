// What `osmlash path` found, and the forms in which it gives it.
#pragma once

#include <array>
#include <string>

#include "analysis/trace.h"
#include "cli/report/document.h"

namespace osmlash {

struct PathReport {
  std::string source;
  const RoutingDumps& dumps;
  LidPair pair;
  Sl sl{};
  Trace trace;
  IdVector<LinkId, std::uint64_t> load;
  std::vector<std::string> not_checked;
};

struct CableReport {
  struct Direction {
    PortRef from;
    PortRef to;
    std::vector<CableUse> uses;

    std::uint64_t pairs() const;
  };

  std::string source;
  const RoutingDumps& dumps;
  std::array<Direction, 2> directions;
};

Document compose(const PathReport& report);
Document compose(const CableReport& report);
std::string as_json(const PathReport& report);
std::string as_json(const CableReport& report);

}  // namespace osmlash
