// An input is a topology file, or else a dump folder: each file follows "@@" and its name.
#include <cstdint>
#include <cstdlib>

#include "fabric/cabling_check.h"
#include "fabric/io/dump_formats.h"
#include "fabric/io/slurm_topology.h"
#include "fabric/io/topology.h"
#include "tests/fuzz_topology/refusal.h"
#include "verify/checker.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

// What was read can be checked and written, and reads back the same.
void try_topology(std::string_view text) {
  const auto fabric = unless_refused([&] {
    Fabric read = parse_topology(text, "fuzz");
    assign_missing_lids(read);
    return read;
  });
  if (!fabric) return;
  const SwitchGraph graph(*fabric);
  check_cabling(*fabric, graph);
  compare_with_plan(*fabric, *fabric);
  unless_refused([&] { return slurm_topology(*fabric, graph, std::nullopt); });
  const std::string written = format_topology(*fabric);
  if (format_topology(parse_topology(written, "written")) != written) std::abort();
}

// What was read can be judged, and every step of a loop has a witness.
void try_folder(std::string_view text) {
  const auto source = [&](std::string_view name) -> std::optional<TextStream> {
    Scanner rest(text);
    if (!rest.until("@@" + std::string(name) + "\n")) return std::nullopt;
    return TextStream(rest.until("@@").value_or(rest.rest()), std::string(name));
  };
  const auto dumps = unless_refused([&] { return dump::parse_folder(source, "fuzz"); });
  if (!dumps) return;
  const Verdict verdict =
      check(dumps->fabric, dumps->graph, dumps->tables, {.unasked_sls = 0x8001});
  for (const LoopStep& step : verdict.loop) {
    if (!step.pair && !step.mlid) std::abort();
  }
  describe(dumps->fabric, dumps->graph, verdict);
  measure(dumps->graph, dumps->tables);
}

}  // namespace
}  // namespace osmlash

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (text.starts_with("@@")) {
    osmlash::try_folder(text);
  } else {
    osmlash::try_topology(text);
  }
  return 0;
}
