#include <gmock/gmock.h>

#include <map>

#include "fabric/generate/generate.h"
#include "sl2vl/lane_map.h"
#include "sl2vl/writes.h"

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Sl2Vl all_on(std::uint8_t vl) {
  Sl2Vl table;
  for (const Sl sl : IdRange<Sl>(0, sl_count)) table.set(sl, Vl{vl});
  return table;
}

// A switch with hosts on ports 1 to 4 and links on 5 to 8, which counts the packets that it takes.
struct FakeSwitch {
  SwitchPorts ports{{}, true, true};
  std::map<std::pair<PortNumber, PortNumber>, Sl2Vl> tables;
  TableAt wanted = [](PortNumber in, PortNumber /*out*/) { return all_on(raw(in) > 4 ? 1 : 0); };

  FakeSwitch() {
    for (const PortNumber port : IdRange<PortNumber>(1, 9)) ports.cabled.push_back(port);
    apply({{}, {}, all_on(15)});
  }

  void apply(const Sl2VlWrite& write) {
    const IdRange<PortNumber> every_port(0, 9);
    for (const PortNumber in : every_port) {
      for (const PortNumber out : every_port) {
        if (write.in.value_or(in) == in && write.out.value_or(out) == out) {
          tables[{in, out}] = write.table;
        }
      }
    }
  }

  std::size_t update() {
    const TableAt present = [&](PortNumber in, PortNumber out) { return tables.at({in, out}); };
    std::size_t packets = 0;
    for (const Sl2VlWrite& write : sl2vl_writes(ports, wanted, present)) {
      const auto before = tables;
      apply(write);
      ++packets;
      for (const auto& [cell, table] : tables) {
        EXPECT_TRUE(cell.first == cell.second || table == before.at(cell) ||
                    table == wanted(cell.first, cell.second));
      }
    }
    for (const auto& [cell, table] : tables) {
      EXPECT_TRUE(cell.first == cell.second || table == wanted(cell.first, cell.second));
    }
    return packets;
  }
};

TEST(Sl2VlWrites, AllPortsModifiersLeaveOnePacketPerInPort) {
  FakeSwitch sw;
  EXPECT_EQ(sw.update(), 9U);
  EXPECT_EQ(sw.update(), 0U);
}

TEST(Sl2VlWrites, WithoutThemEachPairOfPortsTakesOne) {
  FakeSwitch sw;
  sw.ports.takes_all_ports = false;
  EXPECT_EQ(sw.update(), 9U * 8U);
}

TEST(Sl2VlWrites, AHostWithOneVlNeverGetsTheTableOfItsRow) {
  FakeSwitch sw;
  sw.wanted = [](PortNumber in, PortNumber out) {
    return all_on(raw(in) > 4 && raw(out) != 2 ? 1 : 0);
  };
  EXPECT_EQ(sw.update(), 5U + 1U + 4U * 7U);
}

TEST(Sl2VlWrites, ANewPortDoesNotDisturbTheOthers) {
  FakeSwitch sw;
  sw.update();
  sw.apply({PortNumber{2}, {}, all_on(15)});
  const TableAt present = [&](PortNumber in, PortNumber out) { return sw.tables.at({in, out}); };
  EXPECT_THAT(sl2vl_writes(sw.ports, sw.wanted, present),
              ElementsAre(Sl2VlWrite{PortNumber{2}, {}, all_on(0)}));
}

TEST(QosSettings, MissingEntriesAreVlZero) {
  const Sl2Vl table = parse_sl2vl("0,1,2,3");
  EXPECT_EQ(table[Sl{3}], Vl{3});
  EXPECT_EQ(table[Sl{4}], Vl{0});
}

TEST(LaneMap, EachClassGetsItsOwnLanesWithItsOwnWeight) {
  QosSettings qos;
  qos.switch_port = {parse_sl2vl("0,5,15"), {{}, parse_arbitration("0:10,5:200")}};
  qos.ca = qos.switch_port;
  const LaneMap lanes({1, true, 0, 8}, qos);
  const Fabric fabric = generate_fabric("ring:5 hosts=1");
  const SwitchGraph graph(fabric);
  const SwitchSl2Vl tables = lanes.sl2vl(fabric, graph).switches[SwitchId{0}];
  const PortNumber host{1};
  const PortNumber left{2};
  const PortNumber right{3};

  EXPECT_EQ(tables.at(host, left), parse_sl2vl("0,2,15"));
  EXPECT_EQ(tables.at(right, left), parse_sl2vl("1,3,15,1,1,1,1,1,1,1,1,1,1,1,1,1"));
  EXPECT_EQ(tables.at(left, host), qos.switch_port.sl2vl);
  EXPECT_EQ(lanes.arbitration(fabric, {graph.switches[SwitchId{0}].node, left}, {8, 8}).low,
            parse_arbitration("0:10,1:10,2:200,3:200"));
  EXPECT_EQ(lanes.deliberate_drops(), 1 << 2);
  EXPECT_THAT(lanes.warnings(), ElementsAre());
}

TEST(LaneMap, ChangesTablesWhetherOrNotItHasAWarning) {
  QosSettings qos;
  qos.switch_port.arbitration.low = qos.ca.arbitration.low = parse_arbitration("0:1");
  const LaneMap quiet({1, false, 0, 8}, qos);
  EXPECT_THAT(quiet.warnings(), ElementsAre());
  EXPECT_TRUE(quiet.changes_tables());
  EXPECT_FALSE(LaneMap({1, false, 0, 8}, std::nullopt).changes_tables());
}

TEST(LaneMap, NamesTheSettingThatDropsRoutedTraffic) {
  QosSettings qos;
  qos.switch_port.arbitration.low = qos.ca.arbitration.low = parse_arbitration("0:1");
  qos.ca.sl2vl = parse_sl2vl("15");
  qos.ca.sl2vl_option = "qos_ca_sl2vl";
  const LaneMap lanes({1, false, 0, 8}, qos);
  EXPECT_TRUE(lanes.changes_tables());
  EXPECT_THAT(lanes.warnings(), ElementsAre(HasSubstr("qos_ca_sl2vl drops SL 0")));
}

}  // namespace
}  // namespace osmlash
