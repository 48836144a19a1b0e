// Takes cables and nodes out of a fabric, to ask "what if".
#pragma once

#include <span>
#include <string>

#include "fabric/fabric.h"

namespace osmlash {

// A node, or with a port other than 0, the cable in that port.
struct Failure {
  PortRef at;

  bool is_cable() const { return at.port != PortNumber{0}; }
};

// Reads NODE, NODE:PORT or NODE[PORT], where NODE is a name or a GUID. Throws
// std::invalid_argument unless exactly one node, or a port with a cable, answers to it.
Failure parse_failure(const Fabric& fabric, const std::string& text);

// What a sweep would find after the failures.
Fabric after_failures(Fabric fabric, std::span<const Failure> failures);

}  // namespace osmlash
