#include "fabric/io/dumps.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "fabric/generate/generate.h"
#include "fabric/io/dump_formats.h"
#include "tests/unit/random_tables.h"

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Folder {
  Folder(const Fabric& fabric, const SwitchGraph& graph, const Tables& tables) {
    const auto add = [&](std::string_view name, auto writer) {
      std::ostringstream text;
      writer(text, dump::Routing{fabric, graph, tables});
      files[name] = text.str();
    };
    add(dump::subnet_file, dump::write_subnet);
    add(dump::lfts_file, dump::write_lfts);
    add(dump::fdbs_file, dump::write_fdbs);
    add(dump::mcfdbs_file, dump::write_mcfdbs);
    add(dump::lanes_file, dump::write_lanes);
  }
  RoutingDumps read() const {
    const auto source = [&](std::string_view name) -> std::optional<TextStream> {
      if (!files.contains(name)) return std::nullopt;
      return TextStream(files.at(name), "dir/" + std::string(name));
    };
    return dump::parse_folder(source, "dir");
  }
  void expect_refusal(const std::string& message) const {
    EXPECT_THAT([&] { read(); }, ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  }

  std::map<std::string_view, std::string> files;
};

Folder folder_of(const Fabric& fabric) {
  const SwitchGraph graph(fabric);
  return {fabric, graph, {shortest_path_tables(graph), {}, {}, {}}};
}

TEST(Dumps, RandomTablesGetTheSameVerdictAfterARoundTrip) {
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomTables random(seed);
    const auto& [fabric, graph, tables, traffic] = random;
    if (std::ranges::none_of(fabric.nodes, dump::has_cable)) continue;
    Folder folder(fabric, graph, tables);
    if (seed % 2 == 1) folder.files.erase(dump::lfts_file);
    const RoutingDumps read = folder.read();
    EXPECT_TRUE(read.has_path_sls && read.has_sl2vl && read.has_multicast);
    // A switch with no cable is in no file, and a LID that no switch routes shows no LMC.
    if (read.graph.switches.size() != graph.switches.size()) continue;
    const Verdict before = check(fabric, graph, tables, traffic);
    if (before.lost_pairs > 0) continue;
    EXPECT_EQ(
        describe(read.fabric, read.graph, check(read.fabric, read.graph, read.tables, traffic)),
        describe(fabric, graph, before));
  }
}

TEST(Dumps, AFolderOnDiskKeepsTablesLmcAndRates) {
  const Fabric fabric = generate_fabric("torus:3x3 hosts=2 lmc=2");
  const SwitchGraph graph(fabric);
  const Tables tables{shortest_path_tables(graph), {}, {}, {}};
  const auto folder = std::filesystem::path(testing::TempDir()) / std::to_string(getpid()) / "new";
  write_routing_dumps(folder, fabric, graph, tables);
  const RoutingDumps read = read_routing_dumps(folder);
  EXPECT_EQ(read.tables.forwarding, tables.forwarding);
  EXPECT_EQ(read.graph.endpoints.back().lid_count, 4);
  EXPECT_EQ(read.graph.links.front().mbps, 100'000U);
  EXPECT_THAT(read.not_checked, ElementsAre());

  const auto lfts = folder / dump::lfts_file;
  last_write_time(lfts, last_write_time(lfts) - std::chrono::days(1));
  EXPECT_THAT(read_routing_dumps(folder).not_checked, ElementsAre(HasSubstr("much older")));
  remove_all(folder.parent_path());
}

TEST(Dumps, SaysWhatEachMissingFileHides) {
  Folder folder = folder_of(ring_with_hosts(3, 1));
  folder.files.erase(dump::mcfdbs_file);
  folder.files.erase(dump::lanes_file);
  const RoutingDumps read = folder.read();
  EXPECT_FALSE(read.has_path_sls || read.has_sl2vl || read.has_multicast);
  EXPECT_THAT(read.not_checked, ElementsAre(HasSubstr("opensm.mcfdbs is missing"),
                                            HasSubstr("osmlash-lanes.dump is missing"),
                                            HasSubstr("opensm-sl2vl.dump is missing")));
  folder.files.erase(dump::lfts_file);
  folder.files.erase(dump::fdbs_file);
  folder.expect_refusal("dir has no opensm-lfts.dump or opensm.fdbs");
}

TEST(Dumps, SaysWhenTreesAndGroupsDoNotMatch) {
  Folder folder = folder_of(ring_with_hosts(1, 1));
  std::string& lanes = folder.files[dump::lanes_file];
  lanes.insert(lanes.rfind("end"), "multicast 0xc000 0x0004\n");
  EXPECT_THAT(folder.read().not_checked, ElementsAre(HasSubstr("opensm.mcfdbs is empty")));

  folder.files[dump::mcfdbs_file] = "Switch 0x100000\n0xC000 : 0x003\n0xC001 : 0x000  0x003\n";
  const RoutingDumps read = folder.read();
  EXPECT_EQ(read.tables.multicast.at(0).sls, 0b100);
  EXPECT_THAT(read.not_checked, ElementsAre(HasSubstr("since the last sweep (1)")));
}

TEST(Dumps, DoesNotBelieveLanesLeftFromAnotherRouting) {
  Folder folder = folder_of(ring_with_hosts(3, 1));
  std::string& lfts = folder.files[dump::lfts_file];
  lfts.replace(lfts.find("0x0005 001"), 10, "0x0005 002");
  const RoutingDumps read = folder.read();
  EXPECT_FALSE(read.has_path_sls);
  EXPECT_THAT(read.not_checked.at(0), HasSubstr("belongs to another routing"));
}

TEST(Dumps, RefusesAFileThatIsCutShortAnywhere) {
  const Folder whole = folder_of(ring_with_hosts(2, 1));
  for (const std::string_view name : {dump::subnet_file, dump::lfts_file, dump::lanes_file}) {
    for (std::size_t size = 0; size + 4 < whole.files.at(name).size(); size += 13) {
      Folder folder = whole;
      folder.files[name].resize(size);
      // A cut fingerprint reads as that of another routing.
      if (name == dump::lanes_file && size < 40) continue;
      // Between two lines, it may read as a list that has each cable once.
      if (name == dump::subnet_file && size > 0 &&
          whole.files.at(name).substr(size - 1, 2).find('\n') != std::string::npos) {
        continue;
      }
      folder.expect_refusal(std::string(name));
    }
  }
}

TEST(Dumps, CablingThatIsCutBetweenLinesIsWholeOrNotBelieved) {
  const Folder whole = folder_of(ring_with_hosts(3, 2));
  const std::string& cabling = whole.files.at(dump::subnet_file);
  const SwitchGraph graph = whole.read().graph;
  for (auto end = cabling.find('\n'); end != std::string::npos; end = cabling.find('\n', end + 1)) {
    Folder folder = whole;
    folder.files[dump::subnet_file].resize(end + 1);
    try {
      const RoutingDumps read = folder.read();
      EXPECT_TRUE(!read.not_checked.empty() || (read.graph.host_count == graph.host_count &&
                                                read.graph.links.size() == graph.links.size()));
    } catch (const std::runtime_error& problem) {
      EXPECT_THAT(problem.what(), HasSubstr("cut short"));
    }
  }
}

TEST(Dumps, ReadsOpenSmsSl2VlDump) {
  Folder folder = folder_of(ring_with_hosts(1, 1));
  folder.files.erase(dump::lanes_file);
  folder.files[dump::sl2vl_file] = R"(Switch 0x0000000000100000, base LID 1, "switch0"
#in out : 0  1  2  3  4  5  6  7  8  9  10 11 12 13 14 15
3   1   : 0  9  15 0  0  0  0  0  0  0  0  0  0  0  0  0
Channel Adapter 0x0000000000001005, base LID 2, "host 0x1"
0   0   : 1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  2
)";
  const RoutingDumps read = folder.read();
  const SwitchSl2Vl& sw = read.tables.sl2vl.switches.at(0);
  EXPECT_EQ(sw.rows.size(), 2U);
  EXPECT_EQ(sw.at(PortNumber{3}, PortNumber{1})[Sl{2}], drop_vl);
  EXPECT_EQ(read.tables.sl2vl.hosts.at({NodeId{1}, PortNumber{1}})[Sl{15}], Vl{2});
  EXPECT_EQ(read.fabric.port({NodeId{0}, PortNumber{1}}).data_vls, 15);
}

// Stored files must open in every later release, so this text must never change.
TEST(Dumps, ReadsVersionOneOfTheLanesFile) {
  Folder folder = folder_of(ring_with_hosts(1, 1));
  folder.files[dump::lanes_file] = R"(osmlash-lanes 1 0x0000000000124245
vls 0x0000000000100000 1 4 4 2
host 0x0000000000001004 1 0123456701234567
a-later-record 1 2 3
paths 03
paths 50 2
end
)";
  const RoutingDumps read = folder.read();
  EXPECT_EQ(read.tables.path_sls.at(Lid{1}, Lid{2}), Sl{5});
  EXPECT_EQ(read.fabric.port({NodeId{0}, PortNumber{3}}).data_vls, 2);
  EXPECT_EQ(read.tables.sl2vl.hosts.at({NodeId{1}, PortNumber{1}})[Sl{9}], Vl{1});

  folder.files[dump::lanes_file] = "osmlash-lanes 2\n";
  folder.expect_refusal("a later release");
}

}  // namespace
}  // namespace osmlash
