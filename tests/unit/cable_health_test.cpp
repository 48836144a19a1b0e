// Counters as rates, and the holds that follow from them. In the tree, ports 5 to 8 of the leaves
// switch0 to switch7 lead to the spines.
#include <random>

#include "fabric/io/places.h"
#include "operations/port_meters.h"
#include "tests/unit/plans.h"
#include "tests/unit/rig.h"

namespace osmlash {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;
using testing::SizeIs;

class CableHealth : public testing::Test, protected Rig {
 protected:
  static constexpr std::chrono::seconds period{180};

  CableHealth() : Rig(generate_fabric("fattree:8x4 hosts=4")) {}

  void SetUp() override {
    start();
    read({.symbol_errors = 40'000});
  }
  // Of switch1:5, a period after the last.
  const CounterReport& read(CounterReading reading, std::chrono::seconds counted_for = period) {
    now += period;
    reading.port = place_of(whole, find_place(whole, "switch1:5"));
    reading.time = clock += period;
    reading.counted_for = counted_for;
    meters.add({&reading, 1}, whole, now);
    report = std::make_shared<CounterReport>(meters.report(clock, period));
    return *report;
  }
  void tick_after(unsigned readings, std::uint64_t errors) {
    for (unsigned i = 0; i < readings; ++i) {
      read({.symbol_errors = errors});
      tick({.counters = report});
    }
  }

  PortMeters meters;
  std::chrono::steady_clock::time_point clock;
  std::shared_ptr<const CounterReport> report;
};

TEST_F(CableHealth, AMonthAtTheRateThatIbaAllowsRaisesNoWarning) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::poisson_distribution<unsigned> errors(1e-12 * 100e9 * 180);
  for (int reading = 0; reading < 14'400; ++reading)
    ASSERT_THAT(read({.symbol_errors = errors(random)}).erring, IsEmpty());
}

TEST_F(CableHealth, ASmallExcessShowsOnceItLasts) {
  EXPECT_THAT(read({.symbol_errors = 80}).erring, IsEmpty());
  EXPECT_THAT(read({.receive_errors = 80}).erring, IsEmpty());
  ASSERT_THAT(read({.link_errors = 2}).erring, SizeIs(1));
  EXPECT_DOUBLE_EQ(report->erring[0].errors_per_second, 2.0 / 180);
}

TEST_F(CableHealth, CountsOfUnknownAgeBeginNoWarningAndEndNone) {
  EXPECT_THAT(read({.symbol_errors = 40'000}, 0s).erring, IsEmpty());
  EXPECT_THAT(read({.symbol_errors = 65'535, .times_down = 1}).erring, IsEmpty());
  read({.symbol_errors = 5000});
  for (int reading = 0; reading < 5; ++reading)
    EXPECT_THAT(read({.symbol_errors = 900}, 0s).erring, SizeIs(1));
}

TEST_F(CableHealth, ACounterThatCannotBeClearedDoesNotSeemToRise) {
  tick_after(4, 50'000);
  EXPECT_THAT(report->erring, IsEmpty());
  EXPECT_TRUE(carries_hosts("switch1:5"));
  tick_after(3, 65'535);
  EXPECT_FALSE(carries_hosts("switch1:5"));
}

TEST_F(CableHealth, AHoldLastsAsLongAsTheErrorsAndOutlastsARestart) {
  tick_after(2, 5000);
  EXPECT_TRUE(has_logged("errors a minute") && carries_hosts("switch1:5"));
  tick_after(1, 5000);
  writes.clear();
  tick_after(20, 5000);
  start();
  meters = {};
  tick_after(2, 0);
  EXPECT_THAT(writes, IsEmpty());
  EXPECT_FALSE(carries_hosts("switch1:5"));
  tick_after(1, 0);
  EXPECT_TRUE(carries_hosts("switch1:5"));
}

TEST_F(CableHealth, AReleasedCableIsHeldAgainOnlyForNewErrors) {
  tick_after(3, 5000);
  command("release", {"switch1:5"});
  tick({.counters = std::make_shared<CounterReport>(*report)});
  EXPECT_TRUE(carries_hosts("switch1:5"));
  tick_after(1, 5000);
  EXPECT_FALSE(carries_hosts("switch1:5"));
}

TEST_F(CableHealth, ADrainedCableNeedsNoWarning) {
  command("drain", {"switch1:5"});
  tick_after(4, 5000);
  EXPECT_THAT(*controller.status().condition.erring, IsEmpty());
  EXPECT_THAT(controller.status().condition.holds, IsEmpty());
}

}  // namespace
}  // namespace osmlash
