// Seeded histories of small fabrics. OSMLASH_UPDATES sets how many updates the long run makes, and
// scales the other tests. OSMLASH_FIRST_SEED says where to start.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/unit/devices.h"
#include "tests/unit/random_history.h"
#include "tests/unit/random_tables.h"
#include "verify/schedule/schedule_checker.h"

namespace osmlash {
namespace {

using testing::IsEmpty;
using Size = RandomHistory::Size;

// Calls visit(history, seed) after each update.
void for_each_update(Size size, unsigned share,
                     const std::function<void(const RandomHistory&, unsigned)>& visit) {
  const unsigned per_history = size == Size::Tiny ? 4 : 10;
  const unsigned first = setting("OSMLASH_FIRST_SEED", 0);
  const unsigned histories = setting("OSMLASH_UPDATES", 400) / share / per_history;
  for (unsigned seed = first; seed < first + histories && !testing::Test::HasFailure(); ++seed) {
    RandomHistory history(seed, size);
    for (unsigned update = 0; update < per_history; ++update) {
      SCOPED_TRACE(fmt::format("{}, update {}", history.shape, update));
      history.advance();
      visit(history, seed * per_history + update);
    }
  }
}

bool has_several_sls(const RandomHistory& history) {
  return history.old->layer_count > 1 || history.plan->layer_count > 1;
}

TEST(ScheduleProperty, EveryUpdateHasAProvedSchedule) {
  struct Count {
    unsigned updates = 0;
    unsigned last_resorts = 0;
  };
  std::map<std::string, Count> counts;
  for_each_update(Size::Small, 1, [&](const RandomHistory& history, unsigned) {
    const Plan& plan = *history.plan;
    const ProvedSchedule schedule = schedule_between(*history.old, plan);
    EXPECT_THAT(schedule.refutations, IsEmpty());
    EXPECT_FALSE(schedule.breaks_old_loops);
    // Without the plan's proof, the checker follows every packet itself.
    const ScheduleVerdict verdict =
        check_schedule(left_by(*history.old, plan), schedule.steps, plan);
    EXPECT_TRUE(verdict.sound());
    EXPECT_EQ(verdict.withdrawn, schedule.withdrawn);
    if (history.is_tree) {
      EXPECT_THAT(schedule.withdrawn, IsEmpty());
    }
    Count& count = counts[fmt::format("{}, {}, {}", history.is_tree ? "trees" : "others",
                                      has_several_sls(history) ? "several SLs" : "one SL",
                                      history.is_routed_anew ? "routed anew" : "repaired")];
    ++count.updates;
    count.last_resorts += schedule.withdrawn.empty() ? 0 : 1;
  });
  for (const auto& [kind, count] : counts) {
    fmt::print("{}: the last resort in {} of {} updates\n", kind, count.last_resorts,
               count.updates);
  }
}

// What brute force finds in the mixes of a schedule.
struct Findings {
  std::optional<std::size_t> looping_step;
  std::set<Lid> withdrawn;

  Findings(Devices devices, const Schedule& steps, unsigned seed) {
    for (std::size_t number = 0; number < steps.size() && !looping_step; ++number) {
      const Devices::Fates before = devices.fates();
      for_each_mix(devices, steps[number], seed, [&](const Devices& mix) {
        const Devices::Fates fates = mix.fates();
        if (!fates.circling.empty() || mix.dependencies().has_loop) looping_step = number;
        for (const auto& route : before.arriving) {
          if (!fates.arriving.contains(route)) withdrawn.insert(route.first);
        }
      });
      devices.take(steps[number]);
    }
  }
};

TEST(ScheduleProperty, NoMixOfAScheduleLoopsOrLosesARoute) {
  for_each_update(Size::Tiny, 8, [](const RandomHistory& history, unsigned seed) {
    const Plan& plan = *history.plan;
    const ProvedSchedule schedule = schedule_between(*history.old, plan);
    Devices devices(plan, left_by(*history.old, plan), seed);
    const Findings found(devices, schedule.steps, seed);
    EXPECT_EQ(found.looping_step, std::nullopt);
    EXPECT_THAT(found.withdrawn, testing::IsSubsetOf(schedule.withdrawn));
    for (const Step& step : schedule.steps) devices.take(step);
    EXPECT_TRUE(devices.state.tables.forwarding == plan.tables.forwarding);
    if (plan.lanes.changes_tables()) {
      EXPECT_EQ(
          compare_sl2vl(plan.fabric, plan.graph, devices.state.tables.sl2vl, plan.tables.sl2vl),
          Sl2VlChange::None);
    }
    EXPECT_TRUE(devices.state.tables.multicast == plan.tables.multicast);
  });
}

TEST(ScheduleProperty, AnUpdateGoesOnFromWhereverWritesWereRefusedOrLost) {
  for_each_update(Size::Tiny, 8, [](const RandomHistory& history, unsigned seed) {
    const Plan& plan = *history.plan;
    const RoutingInForce last{history.old->graph, history.old->routing};
    Devices devices(plan, left_by(*history.old, plan), seed);
    for (const Step& step : schedule_between(*history.old, plan).steps) {
      std::vector<Devices> mixes;
      for_each_mix(devices, step, seed, [&](const Devices& mix) { mixes.push_back(mix); });
      const Devices& stopped = mixes[seed % mixes.size()];
      const ProvedSchedule rest = schedule_update(stopped.state, plan, &last);
      EXPECT_FALSE(rest.breaks_old_loops);
      if (!has_several_sls(history) && history.is_tree) {
        EXPECT_THAT(rest.withdrawn, IsEmpty());
      }
      const Schedule next(rest.steps.begin(),
                          rest.steps.begin() + std::min<std::ptrdiff_t>(std::ssize(rest.steps), 1));
      EXPECT_EQ(Findings(stopped, next, seed).looping_step, std::nullopt);
      devices.take(step);
    }
  });
}

// Steps are left out, moved, or replaced by all entries at once.
Schedule spoiled(Schedule steps, const Plan& plan, unsigned seed) {
  std::mt19937 dice(seed);
  const auto any = [&] {
    return steps.begin() + static_cast<std::ptrdiff_t>(dice() % steps.size());
  };
  switch (dice() % 4) {
    case 0:
      steps.erase(any());
      break;
    case 1:
      std::ranges::reverse(steps);
      break;
    case 2:
      std::iter_swap(steps.begin(), any());
      break;
    default:
      *any() = WriteTables{plan.tables.forwarding};
  }
  return steps;
}

TEST(ScheduleProperty, TheCheckerRejectsWhateverBruteForceFindsWrong) {
  unsigned wrong = 0;
  for_each_update(Size::Tiny, 5, [&](const RandomHistory& history, unsigned seed) {
    const Plan& plan = *history.plan;
    const Schedule right = schedule_between(*history.old, plan).steps;
    if (right.empty()) return;
    const Schedule steps = spoiled(right, plan, seed);
    const TablesInForce in_force = left_by(*history.old, plan);
    const Findings found(Devices(plan, in_force, seed), steps, seed);
    for (const Proof* proof : {plan.verdict.proof.get(), static_cast<const Proof*>(nullptr)}) {
      const ScheduleVerdict verdict = check_schedule(in_force, steps, plan, proof);
      EXPECT_LE(verdict.unsafe_step.value_or(SIZE_MAX), found.looping_step.value_or(SIZE_MAX));
      if (!verdict.unsafe_step) {
        EXPECT_THAT(found.withdrawn, testing::IsSubsetOf(verdict.withdrawn));
      }
    }
    wrong += found.looping_step || !found.withdrawn.empty() ? 1 : 0;
  });
  EXPECT_GT(wrong, 2U);
}

TEST(ScheduleProperty, ThereIsAWayFromAnyTables) {
  const unsigned first = setting("OSMLASH_FIRST_SEED", 0);
  unsigned looping = 0;
  for (unsigned seed = first; seed < first + setting("OSMLASH_UPDATES", 400) / 2 && !HasFailure();
       ++seed) {
    SCOPED_TRACE(seed);
    const RandomTables garbage(seed);
    const auto plan =
        checked_plan(garbage.fabric, {1 + seed % 4, static_cast<Clients>(seed / 4 % 2), 1});
    TablesInForce in_force{garbage.tables};
    for (const SwitchId sw : plan->graph.switches.ids()) {
      if ((raw(sw) + seed) % 5 == 0) in_force.unknown_sl2vl.push_back(sw);
      if ((raw(sw) + seed) % 23 == 0) in_force.unknown_forwarding.push_back(sw);
    }
    for (const LinkId link : plan->graph.links.ids()) {
      if ((raw(link) + raw(plan->graph.links[link].reverse) + seed) % 11 == 0)
        in_force.inactive.push_back(link);
    }
    const ProvedSchedule schedule = schedule_update(in_force, *plan, nullptr);
    EXPECT_TRUE(check_schedule(in_force, schedule.steps, *plan).sound());
    looping += schedule.breaks_old_loops ? 1 : 0;
  }
  EXPECT_GT(looping, 10U);
}

}  // namespace
}  // namespace osmlash
