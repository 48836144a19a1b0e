#pragma once

#include <span>
#include <vector>

#include "fabric/fabric.h"

namespace osmlash {

// The planned fabric as a sweep would find it once it is built. A node that is there today, known
// by a name that no other has or else by its GUID, keeps its GUIDs and LIDs; the others get free
// ones. Throws std::runtime_error if the two have no switch in common, or the LIDs run out.
Fabric as_built(const Fabric& today, Fabric planned);

// Those of today's cables, each given by one end, that the built fabric still has.
std::vector<PortRef> cables_as_built(const Fabric& today, std::span<const PortRef> cables,
                                     const Fabric& built);

}  // namespace osmlash
