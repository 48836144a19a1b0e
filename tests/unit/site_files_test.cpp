// The formats that have a line for each port, switch tables beside them, and node name maps.
#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "fabric/io/dumps.h"
#include "fabric/io/node_names.h"
#include "fabric/io/places.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

//   old [1]---[1] east [3]---[3] west [1]---[1] new
//       [2]---[2]
const std::string link_info = R"(CA: new mlx5_0:
   0x00000000000000b0   6   1[  ] ==( 2X 53.125 Gbps Active/  LinkUp)==>   2   1[  ] "west" ( )
Switch: 0x0000000000000200 west:
   2   1[  ] ==( 2X 53.125 Gbps Active/  LinkUp)==>   6   1[  ] "new mlx5_0" ( )
   2   2[  ] ==(                Down/ Polling)==>        [  ] "" ( )
   2   3[ 7] ==( 4X 10.0 Gbps (FDR10) Active/  LinkUp)==>   1   3[  ] "east" (Could be 12X)
Switch: 0x0000000000000100 east:
   1   1[  ] ==( 4X 2.5 Gbps Active/  LinkUp) (HOQ:16 VL_Stall:7)==>   4   1[  ] "old" ( )
   1   2[  ] ==( 4X 14.0625 Gbps Initialize/  LinkUp)==>   5   2[  ] "old" ( )
   1   3[  ] ==( 4X 10.0 Gbps (FDR10) Active/  LinkUp)==>   2   3[ 7] "west" ( )
CA: old:
   0x00000000000000a1   4   1[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==>   1   1[  ] "east" ( )
   0x00000000000000a2   5   2[  ] ==( 4X 14.0625 Gbps Active/  LinkUp)==>   1   2[  ] "east" ( )
)";

const std::string link_lines_once =
    R"(0x0200 "  west" 2 1[  ] ==( 2X 53.125 Gbps Active/LinkUp)==> 0xb0 6 1[  ] "new mlx5_0" ( )
0x0100 "  east" 1 1[  ] ==( 4X 2.5 Gbps Active/LinkUp)==> 0xa1 4 1[  ] "old" ( )
0x0100 "  east" 1 2[  ] ==( 4X 14.0625 Gbps Active/LinkUp)==> 0xa2 5 2[  ] "old" ( )
0x0100 "  east" 1 3[  ] ==( 4X 10.0 Gbps Active/LinkUp)==> 0x0200 2 3[  ] "west" ( )
)";

const std::string switch_tables = R"(Unicast lids [0x0-0x6] of switch Lid 1 guid 0x100 (east):
  Lid  Out   Destination
0x0001 000
0x0002 003
0x0004 001 : (Channel Adapter portguid 0xa1: 'old')
0x0005 002
0x0006 003
5 valid lids dumped
Multicast mlids [0xc000-0xc3ff] of switch Lid 1 guid 0x100 (east):
0xc000        x x
1 valid mlids dumped
Unicast lids [0x0-0x6] of switch DR path slid 0; dlid 0; 0,1 guid 0x200 (west):
0x0001 003
0x0002 000
0x0003 255 : (illegal port)
0x0004 003
0x0005 003
0x0006 001
6 lids dumped
)";

std::string edited(const std::string& text, const char* pattern, const char* to) {
  return std::regex_replace(text, std::regex(pattern), to);
}

// Each cabled port, whatever the order of the nodes.
std::set<std::string> cables_in(const std::string& text) {
  const Fabric fabric = parse_topology(text, "f");
  std::set<std::string> cables;
  for (const Node& one : fabric.nodes) {
    for (const PortNumber number : one.ports.ids()) {
      const Port& end = one.ports[number];
      if (!end.peer) continue;
      cables.insert((one.is_switch() ? "switch " : "") + one.name + ":" +
                    std::to_string(raw(number)) + " " + fabric.nodes[end.peer->node].name + " " +
                    std::to_string(end.mbps / 1000));
    }
  }
  return cables;
}

auto refuses_with(const std::string& cause) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(cause));
}

TEST(LinkInfo, ReadsBothLayoutsWithCablesOnceOrTwice) {
  EXPECT_THAT(
      cables_in(link_info),
      testing::ElementsAre("new mlx5_0:1 west 100", "old:1 east 10", "old:2 east 56",
                           "switch east:1 old 10", "switch east:2 old 56", "switch east:3 west 40",
                           "switch west:1 new mlx5_0 100", "switch west:3 east 40"));
  EXPECT_EQ(cables_in(link_lines_once), cables_in(link_info));
  const std::string switches_only = edited(link_info, "CA: .*\n|   0x.*\n", "");
  EXPECT_EQ(cables_in(edited(switches_only, "Switch:", "Switch")), cables_in(link_info));
  EXPECT_EQ(cables_in(edited(link_info, " [1-6](   [1-3]\\[)", " 0$1")), cables_in(link_info));
}

TEST(LinkInfo, AnAdapterGoesByTheGuidsThatAreShown) {
  const Fabric fabric = parse_topology(link_info, "f");
  EXPECT_EQ(fabric.nodes.size(), 4U);
  EXPECT_EQ(find_place(fabric, "0xb0"), find_place(fabric, "new mlx5_0"));
  EXPECT_EQ(find_place(fabric, "0xa2"), find_place(fabric, "old"));
  // Their GUIDs count up as their ports do, but they have two names.
  const std::string apart = edited(link_lines_once, "(0xa2.*)old", "$1other");
  EXPECT_EQ(parse_topology(apart, "f").nodes.size(), 5U);
}

TEST(LinkInfo, RefusesAFileThatIsCutShort) {
  for (std::size_t size = link_info.find("\"east\""); size + 6 < link_info.size(); ++size) {
    EXPECT_THAT([&] { parse_topology(link_info.substr(0, size), "f"); }, refuses_with("cut short"))
        << size;
  }
}

TEST(SwitchTables, AreReadWithAFabricInAnyForm) {
  const RoutingDumps read = parse_fabric_and_tables(link_info, "f", {switch_tables, "t"});
  EXPECT_EQ(read.tables.forwarding.at(SwitchId{0}, Lid{5}), PortNumber{2});
  EXPECT_EQ(read.tables.forwarding.at(SwitchId{1}, Lid{6}), PortNumber{1});
  EXPECT_EQ(read.not_checked.size(), 1U);
}

TEST(SwitchTables, AStaleEntryIsNoLmcWhereTheFabricStatesIt) {
  const std::string stale = edited(switch_tables, "0x0006 003\n", "$&0x0007 003\n");
  const auto lids = [&](const std::string& fabric) {
    return parse_fabric_and_tables(fabric, "f", {stale, "t"}).graph.lid_count();
  };
  EXPECT_EQ(lids(link_info), 6U);
  EXPECT_EQ(lids(format_topology(parse_topology(link_info, "f"))), 5U);
}

TEST(SwitchTables, SayWhenTheyDoNotFitTheFabric) {
  const auto read = [](const char* pattern, const char* to) {
    return parse_fabric_and_tables(link_info, "f", {edited(switch_tables, pattern, to), "t"});
  };
  EXPECT_THAT(read("0xa1", "0xb0").not_checked.at(0), testing::HasSubstr("another sweep than f"));
  EXPECT_THAT([&] { read("0x200", "0x300"); }, refuses_with("is not in f"));
  EXPECT_THAT([&] { read("Unicast.*DR[^]*", ""); }, refuses_with("has no table"));
  EXPECT_THAT([&] { read("5 valid[^]*mlids dumped", ""); }, refuses_with("cut short"));
  EXPECT_THAT([&] { read("[^]*", ""); }, refuses_with("dump_fts"));
}

TEST(NodeNames, AreReadAsTheDiagnosticsReadThem) {
  const NodeNameMap map("0x100\n0x200 \"a #1\" rack 4\nracks follow\n0XA1 b c # d\n176 \"e\n", "m");
  Fabric fabric = parse_topology(link_info, "f");
  map.rename_nodes(fabric);
  EXPECT_THAT(fabric.nodes, testing::ElementsAre(testing::Field(&Node::name, "e"),
                                                 testing::Field(&Node::name, "a #1"),
                                                 testing::Field(&Node::name, "east"),
                                                 testing::Field(&Node::name, "b c")));
  EXPECT_THAT(map.warnings(), testing::ElementsAre(testing::StartsWith("m:3: ")));
}

}  // namespace
}  // namespace osmlash
