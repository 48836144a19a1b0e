// Routes random fabrics, breaks and mends them, and has a brute-force oracle judge every result.
// OSMLASH_FABRICS sets how many, and OSMLASH_FIRST_SEED where to start.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "engine/describe.h"
#include "engine/succession.h"
#include "engine/update.h"
#include "fabric/io/topology.h"
#include "tests/unit/oracle.h"
#include "tests/unit/updates.h"

namespace osmlash {
namespace {

class RandomCase {
 public:
  explicit RandomCase(unsigned seed) : random_(seed) {}

  // Mostly sparse, because long paths are the hard ones. Some have parallel cables, cables from a
  // switch to itself, switches without hosts, islands, mixed speeds and VLs, or an LMC.
  Fabric fabric() {
    Fabric fabric;
    const unsigned switches = 1 + below(one_in(10) ? 40 : 18);
    for (unsigned i = 0; i < switches; ++i) add_node(fabric, NodeKind::Switch, switch_ports);
    const bool ring = one_in(2);
    for (unsigned i = 1; i < switches; ++i) {
      if (!one_in(60)) cable(fabric, NodeId{i}, NodeId{ring ? i - 1 : below(i)});
    }
    if (ring) cable(fabric, NodeId{0}, NodeId{switches - 1});
    for (unsigned i = below(one_in(3) ? 2 * switches : 4); i > 0; --i) {
      cable(fabric, NodeId{below(switches)}, NodeId{below(switches)});
    }
    const auto lmc = static_cast<std::uint8_t>(one_in(5) ? 1 + below(2) : 0);
    for (unsigned i = below(2 * switches + 1); i > 0; --i) {
      const NodeId host = add_node(fabric, NodeKind::Ca, 1);
      fabric.port({host, PortNumber{1}}).lmc = lmc;
      cable(fabric, host, NodeId{below(switches)});
    }
    assign_missing_lids(fabric);
    return fabric;
  }

  PlanRequest request() {
    PlanRequest request{one_in(2) ? 15 : 1 + below(4), static_cast<Clients>(below(2)), 1,
                        one_in(6) ? below(4) : 0};
    if (one_in(4)) {
      QosSettings& qos = request.qos.emplace();
      for (const Sl sl : IdRange<Sl>(0, sl_count)) {
        qos.switch_port.sl2vl.set(sl, static_cast<Vl>(below(16)));
        qos.ca.sl2vl.set(sl, static_cast<Vl>(below(16)));
      }
    }
    return request;
  }

  // Cables of either kind go missing; cutting all of a switch's makes it an island.
  Fabric damaged(Fabric fabric) {
    for (unsigned i = below(4); i > 0; --i) {
      const NodeId node{below(static_cast<unsigned>(fabric.nodes.size()))};
      const bool all = one_in(4);
      for (const PortNumber port : fabric.nodes[node].ports.ids()) {
        if (all || one_in(3)) fabric.disconnect({node, port});
      }
    }
    return fabric;
  }

 private:
  static constexpr unsigned switch_ports = 12;

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  bool one_in(unsigned count) { return below(count) == 0; }

  NodeId add_node(Fabric& fabric, NodeKind kind, unsigned ports) {
    const Guid guid{random_() << 16 | fabric.nodes.size() << 4};
    const NodeId id = fabric.add_node(kind, guid, "node", ports);
    fabric.nodes[id].ports.at(kind == NodeKind::Switch ? 0 : 1).guid = guid;
    return id;
  }

  std::optional<PortRef> free_port(const Fabric& fabric, NodeId node,
                                   std::optional<PortRef> taken) {
    const auto count = static_cast<unsigned>(fabric.nodes[node].ports.size() - 1);
    const unsigned start = below(count);
    for (unsigned i = 0; i < count; ++i) {
      const PortRef port{node, static_cast<PortNumber>(1 + (start + i) % count)};
      if (!fabric.port(port).peer && port != taken) return port;
    }
    return std::nullopt;
  }

  void cable(Fabric& fabric, NodeId from, NodeId to) {
    const auto a = free_port(fabric, from, std::nullopt);
    const auto b = free_port(fabric, to, a);
    if (!a || !b) return;
    fabric.connect(*a, *b);
    const bool to_host = !fabric.nodes[from].is_switch();
    const auto vls = static_cast<std::uint8_t>(one_in(to_host ? 4 : 40) ? 1U << below(3) : 8);
    const std::uint32_t mbps = one_in(5) ? 40'000 : 100'000;
    for (const PortRef end : {*a, *b}) {
      fabric.port(end).data_vls = vls;
      fabric.port(end).mbps = mbps;
    }
  }

  std::mt19937_64 random_;
};

void expect_sound(const Plan& plan, const PlanRequest& request) {
  // The fallback is safe too, so only this shows that the router itself was right.
  ASSERT_EQ(errors_of(plan), std::vector<std::string>{});
  EXPECT_FALSE(plan.diagnostics.transition.breaks_old_loops);
  const OracleVerdict verdict =
      brute_force_check(plan.fabric, plan.graph, plan.tables, traffic_of(plan));
  EXPECT_TRUE(verdict.sound());
  EXPECT_LE(plan.vl_count, request.max_vls);
  if (request.clients == Clients::AnySl) {
    EXPECT_EQ(plan.layer_count, 1U);
  }
}

void expect_same_sls(const Plan& a, const Plan& b) {
  for (const Endpoint& from : a.graph.endpoints) {
    for (const Endpoint& to : a.graph.endpoints) {
      const auto in_b = [&](const Endpoint& end) {
        return std::ranges::count(b.graph.endpoints, end.base_lid, &Endpoint::base_lid) > 0;
      };
      if (a.tables.path_sls.at(from.base_lid, to.base_lid) ==
          b.tables.path_sls.at(from.base_lid, to.base_lid)) {
        continue;
      }
      ASSERT_FALSE(in_b(from) && in_b(to));
    }
  }
}

void try_case(unsigned seed) {
  RandomCase random(seed);
  const Fabric whole = random.fabric();
  const PlanRequest request = random.request();
  auto plan = make_plan(seed % 2 == 0 ? whole : random.damaged(whole), request);
  expect_sound(*plan, request);

  const auto unchanged = make_plan(plan->fabric, request, plan.get());
  EXPECT_TRUE(unchanged->tables.forwarding == plan->tables.forwarding);
  EXPECT_TRUE(unchanged->tables.sl2vl == plan->tables.sl2vl);

  if (plan->layer_count == 1) {
    const Succession found =
        succeed(*plan, request, {plan->tables.forwarding, {}, request.avoided});
    const auto adopted = checked_plan(*plan, request, {found.baseline});
    expect_sound(*adopted, request);
    EXPECT_EQ(count_changes(plan->tables.forwarding, adopted->tables.forwarding).moved, 0U);
  }

  const Fabric damaged = random.damaged(whole);
  for (const Fabric& next : {std::cref(damaged), std::cref(whole)}) {
    auto repaired = make_plan(next, request, plan.get());
    expect_sound(*repaired, request);
    if (seed % 2 == 0 && &next == &whole) {
      EXPECT_TRUE(repaired->tables.forwarding == unchanged->tables.forwarding);
    }
    if (repaired->repaired() && request.first_vl == 0) expect_same_sls(*plan, *repaired);
    plan = std::move(repaired);
  }
}

TEST(PlanProperty, EveryRoutingAndRepairSatisfiesTheOracle) {
  const unsigned first = setting("OSMLASH_FIRST_SEED", 0);
  const unsigned limit = first + setting("OSMLASH_FABRICS", 300);
  for (unsigned seed = first; seed < limit && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    try_case(seed);
  }
}

}  // namespace
}  // namespace osmlash
