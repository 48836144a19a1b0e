#include "fabric/switch_tables.h"

#include <gtest/gtest.h>

#include <random>

#include "fabric/generate/generate.h"

namespace osmlash {
namespace {

TEST(SwitchTables, EntriesKeepTheirPlacesWhateverTheTablesLengths) {
  const SwitchGraph graph(generate_fabric("ring:83 hosts=2"));
  std::mt19937 random(1);
  std::vector<std::vector<std::uint8_t>> held(graph.switches.size());
  for (auto& table : held) {
    table.resize(random() % (graph.lid_limit + 40));
    for (std::uint8_t& port : table) port = static_cast<std::uint8_t>(random() % 36);
  }
  const std::vector<std::span<const std::uint8_t>> sources(held.begin(), held.end());
  const ForwardingTables forwarding = from_switch_tables(graph, sources, 2);

  constexpr std::uint8_t untouched = 99;
  auto written = held;
  for (auto& table : written) std::ranges::fill(table, untouched);
  const std::vector<std::span<std::uint8_t>> targets(written.begin(), written.end());
  to_switch_tables(forwarding, targets, 2);

  for (const SwitchId sw : graph.switches.ids()) {
    std::vector<std::uint8_t> table = held[raw(sw)];
    for (const Lid lid : IdRange<Lid>(0, graph.lid_limit)) {
      ASSERT_EQ(forwarding.at(sw, lid),
                raw(lid) < table.size() ? PortNumber{table[raw(lid)]} : no_port);
    }
    for (std::size_t lid = graph.lid_limit; lid < table.size(); ++lid) table[lid] = untouched;
    ASSERT_EQ(written[raw(sw)], table);
  }
}

}  // namespace
}  // namespace osmlash
