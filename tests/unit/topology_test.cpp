#include "fabric/io/topology.h"

#include <gmock/gmock.h>

#include "fabric/generate/generate.h"
#include "fabric/switch_graph.h"

namespace osmlash {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

//   leaf [1]---[1] node [2]---[2] leaf        leaf [3]---[4] leaf
const std::string clean = R"(switchguid=0x2c90300001000(2c90300001000)
Switch	8 "S-0002c90300001000"		# "leaf" enhanced port 0 lid 3 lmc 0
[1]	"H-0002c90300002000"[1](2c90300002001) 		# "node" lid 4 4xEDR
[2]	"H-0002c90300002000"[2](2c90300002002) 		# "node" lid 6 1xSDR
[3]	"S-0002c90300001000"[4]		# "leaf" lid 3 4xNDR
[4]	"S-0002c90300001000"[3]		# "leaf" lid 3 4xNDR

caguid=0x2c90300002000
Ca	2 "H-0002c90300002000"		# "node"
[1](2c90300002001) 	"S-0002c90300001000"[1]		# lid 4 lmc 1 "leaf" lid 3 4xEDR
[2](2c90300002002) 	"S-0002c90300001000"[2]		# lid 6 lmc 1 "leaf" lid 3 1xSDR
)";

constexpr NodeId leaf{0};
constexpr NodeId node{1};

Fabric parse(const std::string& text) { return parse_topology(text, "f"); }
const Port& port(const Fabric& fabric, NodeId id, unsigned number) {
  return fabric.nodes.at(raw(id)).ports.at(number);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(from));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

void expect_same_as_clean(const std::string& text) {
  EXPECT_EQ(format_topology(parse(text)), format_topology(parse(clean))) << text;
}

void expect_refusal(const std::string& text, const std::string& start, const std::string& cause) {
  EXPECT_THAT([&] { parse(text); }, ThrowsMessage<std::runtime_error>(
                                        testing::AllOf(StartsWith(start), HasSubstr(cause))));
}

TEST(Topology, ReadsADualPortHostAndASwitchCabledToItself) {
  const Fabric fabric = parse(clean);
  ASSERT_EQ(fabric.nodes.size(), 2U);
  EXPECT_EQ(fabric.nodes[leaf].guid, Guid{0x2c90300001000});
  EXPECT_EQ(port(fabric, leaf, 0).lid, Lid{3});
  EXPECT_EQ(port(fabric, leaf, 3).peer, (PortRef{leaf, PortNumber{4}}));
  EXPECT_EQ(port(fabric, leaf, 3).mbps, 400'000U);
  EXPECT_EQ(port(fabric, node, 2).guid, Guid{0x2c90300002002});
  EXPECT_EQ(port(fabric, node, 2).lid, Lid{6});
  EXPECT_EQ(port(fabric, node, 2).lmc, 1);
  EXPECT_EQ(port(fabric, node, 2).mbps, 2'500U);
}

TEST(Topology, ReadsFilesAsPeopleSaveThem) {
  const std::string capture = "=~=~= PuTTY log =~=~=\n[root@sm ~]# ibnetdiscover\n[1]+ Done\n" +
                              replaced(clean, "\t", "") + "[root@sm ~]# ";
  expect_same_as_clean(replaced(capture, "\n", "\r\n"));
  expect_same_as_clean(replaced(clean, "\n", "\r"));
  expect_same_as_clean("\xef\xbb\xbf" + clean.substr(0, clean.size() - 1));
  expect_same_as_clean(replaced(replaced(clean, "\t", "    "), "\n", " \n  "));
  expect_same_as_clean(replaced(clean, "\t", "\u00a0"));
  expect_same_as_clean("\x1b[?2004l" + replaced(clean, "Ca\t", "\x1b[01;31m\x1b[KCa\x1b[m\t"));
  expect_same_as_clean(replaced(clean, "(2c9", "(0002c9"));
  expect_same_as_clean("Chassis 1 (guid 0x1)\n" +
                       replaced(replaced(clean, "[3]", "[3][ext 9]"), "caguid",
                                "Non-Chassis Nodes\nibwarn: [12] mad_rpc: failed\ncaguid"));
  expect_same_as_clean(replaced(clean, "4xEDR", "4xEDR s=4 w=2 v=4"));
  const auto third = clean.find("[3]\t");
  const auto first = clean.find("[1]\t");
  const std::string line = clean.substr(third, clean.find('\n', third) + 1 - third);
  expect_same_as_clean(replaced(clean, line, "").insert(first, line));
}

TEST(Topology, NamesMayHoldAnything) {
  for (const char* const text :
       {"MF0;sw#1:MQM8700/U1", "lid 9 lmc 3 12xSDR v=1", "a \"b\" c", ""}) {
    const std::string name = text;
    const std::string quoted = '"' + name + '"';
    const Fabric fabric = parse(replaced(replaced(clean, "\"leaf\"", quoted), "\"node\"", quoted));
    EXPECT_EQ(fabric.nodes[leaf].name, name);
    EXPECT_EQ(fabric.nodes[node].name, name);
    EXPECT_EQ(port(fabric, leaf, 0).lid, Lid{3});
    EXPECT_EQ(port(fabric, node, 1).lid, Lid{4});
    EXPECT_EQ(port(fabric, node, 1).mbps, 100'000U);
    EXPECT_EQ(port(fabric, node, 1).data_vls, 8);
  }
}

TEST(Topology, KnowsEverySpeedAndTakesTheLowerVlCap) {
  for (const auto& [rate, mbps] : {std::pair{"4xDDR", 20'000U},
                                   {"12xQDR", 120'000U},
                                   {"4xFDR10", 40'000U},
                                   {"4xFDR", 56'000U},
                                   {"2xHDR", 100'000U},
                                   {"8x???", 0U}}) {
    EXPECT_EQ(port(parse(replaced(clean, "4xEDR", rate)), leaf, 1).mbps, mbps) << rate;
  }
  const Fabric fabric =
      parse(replaced(replaced(clean, "4 4xEDR", "4 4xEDR v=4"), "3 4xEDR", "3 4xEDR v=2"));
  EXPECT_EQ(port(fabric, leaf, 1).data_vls, 2);
  EXPECT_EQ(port(parse(format_topology(fabric)), node, 1).data_vls, 2);
}

TEST(Topology, ReadsALoneHostAndHostsBackToBack) {
  EXPECT_EQ(parse("Ca\t1 \"H-0002c90300002000\"\t\t# \"alone\"\n").nodes.at(0).name, "alone");
  const Fabric pair = parse(R"(Ca 1 "H-0000000000000010" # "a"
[1](11) "H-0000000000000020"[1] (21) # lid 65535 lmc 0 "b" lid 2 4xQDR
Ca 1 "H-0000000000000020" # "b"
[1](21) "H-0000000000000010"[1] (11) # lid 2 lmc 0 "a" lid 65535 4xQDR
)");
  EXPECT_EQ(port(pair, NodeId{0}, 1).lid, Lid{0});
  EXPECT_EQ(port(pair, NodeId{1}, 1).lid, Lid{2});
}

TEST(Topology, ReadsTheShortFormOfIbsim) {
  const Fabric fabric = parse(R"(Switch 65 "S"
[65] "A" w=1 s=2
[2] "B"[2]   # a "remark"

Hca 1 "A"
[1] "S"[65]
Hca 2 "B"  # second host
[2] "S"[2]
)");
  EXPECT_EQ(fabric.nodes[NodeId{1}].name, "A");
  EXPECT_EQ(port(fabric, NodeId{1}, 1).mbps, 5'000U);
  EXPECT_EQ(port(fabric, NodeId{2}, 2).guid, Guid{0x100004});
}

TEST(Topology, ReadsThePortList) {
  const std::string list = R"(SW     3  8 0x0002c90300001000 4x SDR                     'leaf'
SW     3  4 0x0002c90300001000 4x NDR - SW     3  3 0x0002c90300001000 ( 'leaf' - 'leaf' )
SW     3  3 0x0002c90300001000 4x NDR - SW     3  4 0x0002c90300001000 ( 'leaf' - 'leaf' )
SW     3  2 0x0002c90300001000 1x SDR - CA     6  2 0x0002c90300002002 ( 'leaf' - 'node' )
SW     3  1 0x0002c90300001000 4x EDR - CA     4  1 0x0002c90300002001 ( 'leaf' - 'node' )
CA     6  2 0x0002c90300002002 1x SDR - SW     3  2 0x0002c90300001000 ( 'node' - 'leaf' )
CA     4  1 0x0002c90300002001 4x EDR - SW     3  1 0x0002c90300001000 ( 'node' - 'leaf' )
)";
  // The list has no node GUIDs, so the adapter goes by that of its first port.
  EXPECT_EQ(
      format_topology(parse(list)),
      format_topology(parse(replaced(replaced(clean, "lmc 1", "lmc 0"), "00002000", "00002001"))));
  expect_refusal(list.substr(0, list.rfind("CA ")), "f:5: ", "cut short");
}

TEST(Topology, RefusesADumpThatIsCutShortAnywhere) {
  for (std::size_t size = clean.find("\"H-") + 1; size + 1 < clean.size(); ++size) {
    expect_refusal(clean.substr(0, size), "f:", "cut short");
  }
}

TEST(Topology, NamesTheLineOfAContradiction) {
  expect_refusal(replaced(clean, "[2]\t\"H", "#"), "f:11: ", "at one end only");
  expect_refusal(replaced(clean, "\"[4]", "\"[1]"), "f:5: ", "line 3 cables that elsewhere");
  expect_refusal(replaced(clean, "\"[4]", "\"[3]"), "f:5: ", "leads to itself");
  expect_refusal(replaced(clean, "[4]\t\"S", "[3]\t\"S"), "f:6: ", "already listed in line 5");
  expect_refusal(replaced(clean, "Switch\t8", "Switch\t3"), "f:6: ", "at most 3");
  expect_refusal(replaced(clean, "lmc 1", "lmc 8"), "f:10: ", "LMC");
  expect_refusal(clean + clean, "f:13: ", "already described in line 2");
  expect_refusal(clean.substr(clean.find("[1]")), "f:1: ", "before any node");
  expect_refusal("", "f:1: ", "no node");
  expect_refusal("\x1f\x8b\x08", "f:1: ", "gunzip");
}

TEST(Topology, WritesWhatItReads) {
  const std::string text = format_topology(generate_fabric("torus:3x4 aggregation=1 lmc=1"));
  EXPECT_EQ(format_topology(parse(text)), text);
}

TEST(AssignLids, KeepsValidLidsAndReplacesTheRest) {
  Fabric fabric = parse(replaced(clean, "lid 6 lmc", "lid 4 lmc"));
  assign_missing_lids(fabric);
  EXPECT_EQ(port(fabric, leaf, 0).lid, Lid{3});
  EXPECT_EQ(port(fabric, node, 1).lid, Lid{4});
  EXPECT_EQ(port(fabric, node, 2).lid, Lid{6});
}

TEST(AssignLids, DoesNotDependOnTheOrderOfTheFile) {
  const std::string text = replaced(replaced(clean, "lid 3", "lid 0"), "lid 4", "lid 65535");
  const auto host = text.find("caguid");
  Fabric forward = parse(text);
  Fabric backward = parse(text.substr(host) + text.substr(0, host));
  assign_missing_lids(forward);
  assign_missing_lids(backward);
  EXPECT_EQ(SwitchGraph(forward).endpoints.size(), 3U);
  EXPECT_EQ(port(forward, node, 1).lid, port(backward, NodeId{0}, 1).lid);
}

TEST(AssignLids, SaysWhenTheyRunOut) {
  Fabric fabric = generate_fabric("ring:20 hosts=20 lids=0");
  for (Node& host : fabric.nodes) host.ports.at(1).lmc = 7;
  EXPECT_THAT([&] { assign_missing_lids(fabric); },
              ThrowsMessage<std::runtime_error>(HasSubstr("49151 unicast LIDs")));
}

}  // namespace
}  // namespace osmlash
