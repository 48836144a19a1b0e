// An input is a node name map. It leaves no node without a name.
#include <cstdint>
#include <cstdlib>

#include "fabric/io/node_names.h"
#include "tests/fuzz_topology/refusal.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace osmlash;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto map = unless_refused([&] { return NodeNameMap(text, "f"); });
  if (!map) return 0;
  Fabric fabric;
  fabric.add_node(NodeKind::Switch, Guid{1}, "leaf", 1);
  map->rename_nodes(fabric);
  if (fabric.nodes.front().name.empty()) std::abort();
  return 0;
}
