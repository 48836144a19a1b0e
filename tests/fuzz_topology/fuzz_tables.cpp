// An input is a fabric, "@@", and its switches' tables. What was read can be judged.
#include <cstdint>

#include "fabric/io/dumps.h"
#include "fabric/io/scanner.h"
#include "tests/fuzz_topology/refusal.h"
#include "verify/checker.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace osmlash;
  Scanner text({reinterpret_cast<const char*>(data), size});
  const std::string_view fabric = text.until("@@").value_or("");
  const auto read = unless_refused([&] {
    return parse_fabric_and_tables(fabric, "f", {text.rest(), "t"});
  });
  if (!read) return 0;
  describe(read->fabric, read->graph, check(read->fabric, read->graph, read->tables, {}));
  return 0;
}
