// Restarts, failovers, growth and failures, on simulated devices. In the small tree, switch0 to
// switch7 are the leaves, and their ports 5 to 8 lead to the spines switch8 to switch11.
#include "fabric/io/places.h"
#include "tests/unit/plans.h"
#include "tests/unit/rig.h"
#include "verify/metrics.h"

namespace osmlash {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;
using testing::SizeIs;

class Master : public testing::Test, protected Rig {
 protected:
  explicit Master(const char* shape = "fattree:8x4 hosts=4") : Rig(generate_fabric(shape)) {}

  void SetUp() override {
    start();
    first = entries();
  }
  ForwardingTables entries() const { return tables().tables.forwarding; }
  FabricCondition condition() const { return controller.status().condition; }
  void drain(const std::string& place) {
    ASSERT_THAT(command("drain", {place}).at("problems"), IsEmpty());
    ASSERT_FALSE(carries_hosts(place));
  }
  void flap(const std::string& place) {
    unplug(place);
    sweep();
    plug(place);
    sweep();
  }
  // The forwarding blocks that it writes.
  std::size_t blocks_written(const std::function<void()>& change) {
    writes.clear();
    change();
    return writes.size();
  }

  ForwardingTables first;
};

TEST_F(Master, WithoutFilesKeepsADrainedCableIdleUntilItIsReleased) {
  drain("switch1:5");
  EXPECT_EQ(blocks_written([&] { fail_over(); }), 0U);
  ASSERT_THAT(condition().found_idle, SizeIs(1));
  unplug("switch1:6");
  sweep();
  start();
  EXPECT_FALSE(carries_hosts("switch1:5"));
  plug("switch1:6");
  EXPECT_THAT(command("release", {"switch1:5"}).at("problems"), IsEmpty());
  EXPECT_TRUE(entries() == first);
  EXPECT_THAT(condition().found_idle, IsEmpty());
}

TEST_F(Master, KeepsASwitchThatItFoundIdleSoWhenCablesComeToIt) {
  unplug("switch1:6");
  unplug("switch2:6");
  sweep();
  drain("switch9");
  plug("switch1:6");
  fail_over();
  EXPECT_FALSE(carries_hosts("switch9"));
  plug("switch2:6");
  sweep();
  EXPECT_FALSE(carries_hosts("switch9"));
  command("undrain", {"switch9"});
  EXPECT_THAT(condition().found_idle, IsEmpty());
  EXPECT_TRUE(carries_hosts("switch1:6") && carries_hosts("switch2:6"));
}

TEST_F(Master, UsesWhatItFoundIdleWhereThereIsNoOtherWay) {
  drain("switch1:5");
  fail_over();
  for (const char* place : {"switch1:6", "switch1:7", "switch1:8"}) unplug(place);
  sweep();
  EXPECT_TRUE(carries_hosts("switch1:5"));
}

TEST_F(Master, ThatReturnsWithOldFilesKeepsItsSuccessorsDrain) {
  const CacheFolder old = folder;
  fail_over();
  drain("switch9");
  EXPECT_EQ(blocks_written([&] { fail_over(old); }), 0U);
  ASSERT_THAT(condition().found_idle, SizeIs(1));
  EXPECT_EQ(condition().found_idle.front().near.name, "switch9");
  command("undrain", {"switch9"});
  EXPECT_TRUE(entries() == first);
}

TEST_F(Master, ThatGetsTheStateWithoutTheDrainFileKeepsTheDrain) {
  drain("switch9");
  EXPECT_EQ(blocks_written([&] { fail_over({folder.state, ""}); }), 0U);
  EXPECT_THAT(condition().found_idle, SizeIs(1));
}

TEST_F(Master, KeepsHoldsAndReleasesOverARestart) {
  flap("switch1:5");
  flap("switch1:5");
  unplug("switch2:6");
  sweep();
  command("release", {"switch2:6"});
  now += 299s;
  EXPECT_EQ(blocks_written([&] { start(); }), 0U);
  EXPECT_THAT(condition().holds, SizeIs(1));
  EXPECT_THAT(condition().down, IsEmpty());
  EXPECT_THAT(condition().found_idle, IsEmpty());
  now += 1s;
  tick({});
  EXPECT_TRUE(carries_hosts("switch1:5"));
}

TEST_F(Master, ThatTakesOverAgainReadsWhatTheOtherHasWritten) {
  const Controller former = controller;
  const CacheFolder own = folder;
  fail_over();
  unplug("switch1:5");
  sweep();
  command("rebalance");
  controller = former;
  folder = own;
  manager = Guid{1};
  EXPECT_EQ(blocks_written([&] { sweep(SweepCause::Takeover); }), 0U);
}

TEST_F(Master, PutsBackASpineThatWasMendedOrUndrainedMeanwhile) {
  unplug("switch9");
  sweep();
  plug("switch9");
  start();
  EXPECT_TRUE(entries() == first);
  drain("switch9");
  folder.drains.clear();
  start();
  EXPECT_TRUE(entries() == first);
}

TEST_F(Master, UndrainsWithoutAStoredRouting) {
  drain("switch9");
  folder.state.clear();
  EXPECT_EQ(blocks_written([&] { start(); }), 0U);
  command("undrain", {"switch9"});
  EXPECT_TRUE(entries() == first);
}

TEST_F(Master, UndrainsOnTablesThatItHasAdopted) {
  unplug("switch1:5");
  sweep();
  drain("switch9");
  fail_over();
  now += 1h;
  command("undrain", {"switch9"});
  const RoutedFabric after = tables();
  EXPECT_GE(shift_of(after, after.tables.forwarding),
            0.95 * shift_of(*make_plan(after.fabric, {})));
}

TEST_F(Master, GivesTheFirstTablesBackAfterTwoCablesWereSwappedAndSwappedBack) {
  const auto swap = [&] {
    const PortRef one = find_place(whole, "switch1:5");
    const PortRef other = find_place(whole, "switch2:6");
    const PortRef far = whole.port(one).peer.value();
    for (const char* place : {"switch1:5", "switch2:6"}) unplug(place);
    whole.connect(one, whole.port(other).peer.value());
    whole.connect(other, far);
    unplugged.clear();
    sweep();
  };
  swap();
  EXPECT_TRUE(carries_hosts("switch1:5"));
  EXPECT_EQ(blocks_written([&] { start(); }), 0U);
  swap();
  EXPECT_TRUE(entries() == first);
}

TEST_F(Master, RanksAndRoutesJobsOnceTheHostsHaveTheirNames) {
  const Fabric named = whole;
  for (Node& node : whole.nodes) {
    if (!node.is_switch()) node.name = "dhcp" + std::to_string(raw(node.guid) % 9973);
  }
  Rig booted(whole);
  booted.jobs = "node[0-31]\n";
  booted.start();
  booted.now += 1h;
  booted.whole = named;
  booted.tick({.names_changed = true});
  EXPECT_THAT(booted.controller.status().plan->request.jobs, SizeIs(1));
  booted.set_jobs("");
  EXPECT_TRUE(booted.tables().tables.forwarding == first);
}

TEST_F(Master, GivesUpTheJobsFirstAndTheDrainsNever) {
  drain("switch9");
  const ForwardingTables drained = entries();
  solver = [](const RoutedFabric& seen, const PlanRequest& asked, Method method, const Past& past) {
    if (!asked.jobs.empty()) throw std::bad_alloc();
    return solve(seen, asked, method, past);
  };
  jobs = "node0 node4 node8\n";
  start();
  EXPECT_TRUE(entries() == drained);
  EXPECT_TRUE(has_logged("the jobs have their usual routes"));

  solver = [](const RoutedFabric& seen, const PlanRequest& asked, Method method, const Past& past) {
    if (method != Method::EscapeTree) throw std::bad_alloc();
    return solve(seen, asked, method, past);
  };
  start();
  EXPECT_TRUE(has_logged("all routes follow one spanning tree"));
  EXPECT_FALSE(carries_hosts("switch9"));
}

TEST_F(Master, ReadsASwitchAgainUntilItHasAnswered) {
  unsigned failures = 1;
  fate_of = [&](const Node& node, const Packet& packet) {
    const bool fails = node.name == "switch9" && packet.table == Table::Forwarding && failures > 0;
    failures -= fails ? 1 : 0;
    return fails ? Fate::Unanswered : Fate::Taken;
  };
  EXPECT_EQ(blocks_written([&] { start(); }), 0U);
  EXPECT_TRUE(has_logged("kept 12 switches"));
  EXPECT_THAT(controller.status().errors, IsEmpty());
}

TEST_F(Master, RoutesAroundASwitchUntilItHasTakenItsTables) {
  for (const Fate fate : {Fate::Refused, Fate::Unanswered}) {
    now += 24h;
    unplug("switch9");
    sweep();
    fate_of = [&](const Node& node, const Packet& packet) {
      return node.name == "switch9" && packet.written ? fate : Fate::Taken;
    };
    plug("switch9");
    sweep();
    EXPECT_FALSE(carries_hosts("switch9"));
    EXPECT_THAT(controller.status().lacking, SizeIs(1));
    // Other faults are repaired all the same.
    unplug("switch1:5");
    sweep();
    EXPECT_FALSE(carries_hosts("switch9"));
    plug("switch1:5");
    fate_of = nullptr;
    sweep();
    EXPECT_TRUE(entries() == first);
  }
}

TEST_F(Master, AdvisesNoRebalanceForADrain) {
  drain("switch9");
  unplug("switch9");
  sweep();
  EXPECT_FALSE(controller.status().plan->diagnostics.rebalance_advised);
}

TEST_F(Master, UndrainsTheLineThatWasMeant) {
  folder.drains = "\xef\xbb\xbfswitch1:5\r# \xff\n\nswitch2:5\r\n";
  sweep();
  command("undrain", {"switch8:2"});
  EXPECT_EQ(folder.drains, "\xef\xbb\xbf# \xff\n\nswitch2:5\r\n");
}

TEST_F(Master, KeepsADrainAtItsPlaceWhenTheSwitchIsReplaced) {
  drain("switch9");
  unplug("switch9");
  sweep();
  plug("switch9");
  Node& spine = whole.nodes[find_place(whole, "switch9").node];
  spine.guid = spine.ports.front().guid = Guid{77};
  spine.name = "Quantum";
  sweep();
  start();
  EXPECT_FALSE(carries_hosts("Quantum"));
  EXPECT_THAT(command("undrain", {"Quantum"}).at("problems"), IsEmpty());
  EXPECT_TRUE(carries_hosts("Quantum"));
}

TEST_F(Master, HoldsASwitchThatKeepsRebootingButNotAll) {
  for (const char* spine : {"switch9", "switch9", "switch10", "switch10"}) flap(spine);
  EXPECT_NE(carries_hosts("switch9"), carries_hosts("switch10"));
  EXPECT_TRUE(has_logged("since holds take enough"));
}

class LargeMaster : public Master {
 protected:
  LargeMaster() : Master("fattree3:8 hosts=4") {}
};

TEST_F(LargeMaster, MovesNoRouteForRunningJobsInAnUpgrade) {
  StateDocument old = decode_state(folder.state);
  old.generation = 0;
  folder.state = encode(old);
  jobs = "node[0-9],node[40-49]\nnode[10-19],node[70-90]\n";
  EXPECT_EQ(blocks_written([&] { start(); }), 0U);
  EXPECT_EQ(blocks_written([&] { sweep(); }), 0U);
  EXPECT_GT(blocks_written([&] { command("rebalance"); }), 0U);
}

TEST_F(LargeMaster, WritesFewBlocksForASmallJobAndNoneForARestart) {
  const std::size_t all = writes.size();
  EXPECT_LE(blocks_written([&] { set_jobs("node0 node20 node100\n"); }), all / 10);
  set_jobs("node[0-9],node[40-49]\nnode[10-19],node[70-90]\n");
  EXPECT_FALSE(entries() == first);
  EXPECT_EQ(blocks_written([&] { start(); }), 0U);
  EXPECT_EQ(blocks_written([&] { fail_over(); }), 0U);
  jobs.clear();
  start();
  EXPECT_TRUE(entries() == first);
}

struct Rack {
  const char* shape;
  std::vector<std::string> leaves;
  bool all_at_once;
};

class Growing : public testing::TestWithParam<Rack> {};

INSTANTIATE_TEST_SUITE_P(
    Controller, Growing,
    testing::Values(Rack{"fattree:18x8 hosts=8", {"switch16", "switch17"}, true},
                    Rack{"fattree:12x4 hosts=4 tangle=1", {"switch3", "switch7"}, false},
                    Rack{"fattree3:8 hosts=4 cut=1 tangle=1", {"switch1", "switch2"}, true},
                    Rack{"fattree3:6 hosts=3", {"switch0", "switch14"}, false}));

TEST_P(Growing, ARackIsRoutedAsWellAsByAFullRoutingAndNoPairMoves) {
  Rig rig(generate_fabric(GetParam().shape));
  std::vector<std::string> hosts;
  for (const std::string& leaf : GetParam().leaves) {
    for (const Port& port : rig.whole.nodes[find_place(rig.whole, leaf).node].ports) {
      if (port.peer && rig.whole.nodes[port.peer->node].is_host())
        hosts.push_back(rig.whole.nodes[port.peer->node].name);
    }
    rig.unplug(leaf);
  }
  ASSERT_FALSE(hosts.empty());
  for (const std::string& host : hosts) rig.unplug(host);
  rig.start();
  rig.now += 1h;
  const RoutedFabric before = rig.tables();
  for (const std::string& leaf : GetParam().leaves) rig.plug(leaf);
  rig.sweep();
  for (const std::string& host : hosts) {
    rig.plug(host);
    if (!GetParam().all_at_once || host == hosts.back()) rig.sweep();
  }
  const RoutedFabric after = rig.tables();
  const auto fresh = make_plan(rig.whole, {});
  EXPECT_LE(measure_paths(after.graph, after.tables).max_load * 4,
            measure_paths(fresh->graph, fresh->tables).max_load * 5);
  EXPECT_GE(shift_of(after, after.tables.forwarding), 0.95 * shift_of(*fresh));
  const ForwardingTables now = carry_over(after.graph, after.tables.forwarding, before.graph);
  EXPECT_EQ(measure_paths(before.graph, {now, {}, {}, {}}).load,
            measure_paths(before.graph, before.tables).load);
  EXPECT_EQ(rig.controller.status().errors, std::vector<std::string>{});
}

}  // namespace
}  // namespace osmlash
