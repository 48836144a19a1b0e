#include <gmock/gmock.h>

#include "base/limits.h"
#include "fabric/io/places.h"
#include "maintenance/maintenance.h"
#include "tests/unit/sketch.h"

namespace osmlash {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

// Leaves A and B under spines C and D. Port 1 of a leaf leads to C, and port 2 to D.
const char* const small_tree = "AC AD BC BD a b";

// What a sweep finds without these cables and switches.
Fabric lacking(Fabric fabric, const std::vector<std::string>& places) {
  std::vector<NodeId> dead;
  for (const std::string& text : places) {
    const PortRef at = find_place(fabric, text);
    for (const PortNumber port : fabric.nodes[at.node].ports.ids()) {
      if (at.port == PortNumber{0} || port == at.port) fabric.disconnect({at.node, port});
    }
    if (at.port == PortNumber{0}) dead.push_back(at.node);
  }
  std::ranges::sort(dead, std::greater{});
  for (const NodeId id : dead) {
    fabric.nodes.erase(fabric.nodes.begin() + raw(id));
    for (Node& node : fabric.nodes) {
      for (Port& port : node.ports) {
        if (port.peer && port.peer->node > id) port.peer->node = NodeId{raw(port.peer->node) - 1};
      }
    }
  }
  return fabric;
}

struct Site {
  explicit Site(const char* cabling) : whole(sketch(cabling)) { sweep(); }

  // The avoided cables, each as the names of its switches.
  std::vector<std::string> sweep(const std::vector<std::string>& down = {}) {
    const Fabric fabric = lacking(whole, down);
    const RoutedFabric seen(fabric);
    maintenance.observe(seen, now, first_hold);
    std::vector<std::string> names;
    for (const PortRef end : maintenance.decide(seen, {}, {}, manager)) {
      const Part cable = part_at(fabric, end);
      names.push_back(cable.near.name + cable.far.value_or(cable.near).name);
    }
    std::ranges::sort(names);
    log.clear();
    for (const Notice& notice : maintenance.take_notices()) log.push_back(notice.text);
    return names;
  }
  std::vector<std::string> flap(const std::string& place) {
    sweep({place});
    return sweep();
  }
  std::vector<std::string> drain(const std::string& text) {
    maintenance.read_drains("drain", text, "");
    return sweep();
  }

  Fabric whole;
  Maintenance maintenance;
  WallTime now{1000h};
  std::chrono::seconds first_hold = 100s;
  Guid manager{};
  std::vector<std::string> log;
};

TEST(Flaps, AreHeldFromTheSecondOnForLongerAndLonger) {
  Site site(small_tree);
  EXPECT_THAT(site.flap("A:1"), IsEmpty());
  for (const int seconds : {100, 200, 400, 800, 1600, 3200, 6400, 6400}) {
    EXPECT_THAT(site.flap("C:1"), ElementsAre("AC"));
    site.now += std::chrono::seconds(seconds - 1);
    EXPECT_THAT(site.sweep(), ElementsAre("AC"));
    site.now += 1s;
    EXPECT_FALSE(site.maintenance.take_due_release(site.now - 1s));
    EXPECT_TRUE(site.maintenance.take_due_release(site.now));
    EXPECT_THAT(site.sweep(), IsEmpty());
    EXPECT_THAT(site.log, ElementsAre(HasSubstr("is no longer held")));
  }
  site.now += limits::flap_memory_holds * site.first_hold;
  EXPECT_THAT(site.flap("A:1"), IsEmpty());
}

TEST(Flaps, AreNotTheRebootsOfSwitches) {
  Site site(small_tree);
  site.flap("A:1");
  EXPECT_THAT(site.flap("D"), IsEmpty());
  for (int i = 0; i < 3; ++i) EXPECT_THAT(site.flap("A"), IsEmpty());
  site.sweep({"A:1"});  // the sweep catches C as it goes down
  EXPECT_THAT(site.flap("C"), IsEmpty());
}

TEST(Flaps, DoNotTakeTheOnlyWay) {
  Site site(small_tree);
  site.flap("A:1");
  site.flap("A:1");
  EXPECT_THAT(site.sweep({"A:2"}), IsEmpty());
  EXPECT_THAT(site.log, testing::Contains(HasSubstr("there is no other way")));
  EXPECT_THAT(site.sweep(), ElementsAre("AC"));
}

TEST(Flaps, DoNotCountWhileDrainedOrTurnedOff) {
  Site site(small_tree);
  site.drain("C:1");
  for (int i = 0; i < 3; ++i) site.flap("A:1");
  EXPECT_THAT(site.drain(""), IsEmpty());
  site.first_hold = 0s;
  for (int i = 0; i < 3; ++i) EXPECT_THAT(site.flap("A:1"), IsEmpty());
}

TEST(Drains, AreRefusedWhereSomeoneWouldBeCutOff) {
  Site site("AC AD BC BD DE EF a b");
  site.manager = Guid{'C'};
  EXPECT_THAT(site.drain("A\nA:3\nnode1006\nC\nD\nA:1\nA:2\nZ\nA:9"), ElementsAre("AC"));
  std::vector<std::string> reasons;
  for (const Drain& drain : site.maintenance.condition().drains) reasons.push_back(drain.reason);
  EXPECT_THAT(reasons,
              ElementsAre(HasSubstr("host \"node1006\""), HasSubstr("host \"node1006\""),
                          HasSubstr("is a host"), HasSubstr("manager"), HasSubstr("cut off switch"),
                          "", HasSubstr("switch \"A\""), HasSubstr("no such node"), ""));
}

TEST(Drains, TakeASwitchWithThoseBehindItInAnyOrder) {
  Site site("AC AD BC BD DE CF a b");
  EXPECT_THAT(site.drain("D\nE\nF:1"), ElementsAre("BD"));
  EXPECT_EQ(site.maintenance.condition().drains[0].state, DrainState::InForce);
}

TEST(Drains, ComeBeforeHoldsAndYieldToFailures) {
  Site site(small_tree);
  site.flap("A:1");
  site.flap("A:1");
  EXPECT_THAT(site.drain("D"), ElementsAre("BD"));
  EXPECT_THAT(site.sweep({"B:1"}), IsEmpty());
  EXPECT_EQ(site.maintenance.condition().drains[0].state, DrainState::Refused);
}

TEST(Drains, LeaveASwitchACableThatDoesNotFlap) {
  Site site(small_tree);
  site.flap("A:2");
  site.flap("A:2");
  EXPECT_THAT(site.drain("D"), ElementsAre("AD"));
}

TEST(DrainFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {"\"A\":1\nB[2]\n", "\xef\xbb\xbf# two\r\n\r\n\tA:1 # why\r\nB[2] "}) {
    EXPECT_THAT(Site("AC AD BC BD AB a b").drain(text), ElementsAre("AC", "BD"));
  }
  EXPECT_EQ(parse_drain_file("\"a #1\":2 #c", "").front().text, "\"a #1\":2");
  EXPECT_FALSE(is_drain_entry("a #1"));
}

TEST(DrainFile, ThatCannotBeReadChangesNothing) {
  Site site(small_tree);
  site.drain("A:1");
  std::string many;
  for (std::size_t i = 0; i <= limits::max_drain_entries; ++i) many += "B:1\n";
  for (const std::string& text : {many, std::string("\xff\xfe"
                                                    "B\0",
                                                    4)}) {
    EXPECT_THAT(site.drain(text), ElementsAre("AC"));
    EXPECT_THAT(site.log, ElementsAre(StartsWith("drain:1")));
  }
}

TEST(DrainFile, KeepsWhatAnEditDoesNotConcern) {
  const std::vector<std::size_t> remove{2};
  const std::vector<std::string> add{"C"};
  EXPECT_EQ(edit_drain_file("# why\r\nA\r\nB", remove, add), "# why\r\nB\r\nC\r\n");
}

TEST(Inventory, NamesASwitchWithoutItsCablesUnlessOneStaysDown) {
  Site site(small_tree);
  site.sweep({"C"});
  EXPECT_THAT(site.log, ElementsAre("switch \"C\" (0x0000000000000043) went down"));
  site.sweep({"B:1"});
  EXPECT_THAT(site.log, ElementsAre(HasSubstr("returned"), HasSubstr("did not return")));
  EXPECT_THAT(site.maintenance.condition().down, SizeIs(1));
}

TEST(Inventory, DropsWhatIsReplacedOrReleased) {
  Site site(small_tree);
  site.whole.nodes[find_place(site.whole, "C").node].guid = Guid{7};
  site.sweep({"A:2"});
  EXPECT_THAT(site.maintenance.state().inventory.known().nodes, SizeIs(site.whole.nodes.size()));
  EXPECT_THAT(site.maintenance.release(find_place(site.whole, "B")), IsEmpty());
  EXPECT_THAT(site.maintenance.release(find_place(site.whole, "D")), SizeIs(1));
  site.sweep({"A:2"});
  EXPECT_THAT(site.maintenance.condition().down, IsEmpty());
}

TEST(Inventory, KeepsIdsWhileNodesComeAndGo) {
  const Fabric whole = sketch(small_tree);
  Inventory inventory(whole);
  inventory.observe(RoutedFabric(lacking(whole, {"C", "A:2"})));
  EXPECT_THAT(inventory.down(), ElementsAre(find_place(whole, "C"), find_place(whole, "A:2")));
  for (const TopologyChange& one : inventory.observe(RoutedFabric(whole))) {
    EXPECT_EQ(one.kind, TopologyChange::Kind::Returned);
  }
  EXPECT_TRUE(inventory.known() == whole);
}

}  // namespace
}  // namespace osmlash
