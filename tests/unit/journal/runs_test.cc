// A run with a wrong wall clock leaves later ones right.
#include "journal/runs.h"

#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

constexpr Duration kMonth = std::chrono::days(30);
constexpr Duration kTo1970 = -std::chrono::days(20'000);

// A partition is stuck, and a nightly job has ended, from the tenth minute on.
class WrongClockTest : public testing::TestWithParam<Duration> {
 protected:
  WrongClockTest() {
    sim.Topic("orders");
    sim.Group("billing").PoisonAt(10min);
    sim.Topic("quiet").RateAt(5min, 0);
    sim.Group("nightly").StopAt(10min);
    sim.judge = [this](Snapshot snapshot) {
      Retiming(anchor_error_).Apply(snapshot);
      // Kafka's timestamps are right, and are converted by the wall clock.
      for (RecordAge& age : snapshot.ages) age.written_at -= error;
      if (std::exchange(starting_, false)) BeginRun(runs, sim.state, snapshot.at);
      FollowWallClock(runs, sim.state, error - anchor_error_);
      return Evaluate(sim.state, snapshot, sim.options);
    };
  }

  void Start(Duration clock_error, Duration lasting) {
    error = anchor_error_ = clock_error;
    starting_ = true;
    sim.LagwatchDownAt(sim.elapsed(), 2min).Run(2min + lasting);
  }

  // By the wall clock, from the start of the simulation.
  double MinuteOf(Time time) const {
    return Seconds(time + error - anchor_error_ - sim.began()) / 60;
  }

  void ExpectRight(double fired_minute, double tolerance) {
    ASSERT_TRUE(FiguresOf(sim).age);
    EXPECT_NEAR(Seconds(FiguresOf(sim).age->value), Seconds(sim.elapsed() - 10min), 60);
    const Alert& alert = AlertOf(sim, kPartitionStuck);
    ASSERT_EQ(alert.phase, AlertPhase::kFiring);
    EXPECT_FALSE(alert.unconfirmed);
    EXPECT_NEAR(MinuteOf(*alert.fired_at), fired_minute, tolerance);
    EXPECT_NEAR(MinuteOf(sim.report().groups.at(1).offsets_expire_at.value() - 168h), 10,
                tolerance);
    EXPECT_THAT(sim.resolved(), testing::IsEmpty());
    EXPECT_EQ(std::ranges::count(sim.report().alerts, AlertPhase::kFiring, &Alert::phase), 1);
  }

  Simulation sim;
  Runs runs;
  Duration error{};

 private:
  Duration anchor_error_{};
  bool starting_ = true;
};

TEST_P(WrongClockTest, BetweenTwoRightOnes) {
  Start(0s, 30min);
  Start(GetParam(), 5min);
  Start(0s, 5min);
  ExpectRight(20, 1);
  Start(0s, 5min);
  ExpectRight(20, 1);
}

TEST_P(WrongClockTest, ManyTimesInARow) {
  Start(0s, 30min);
  for (int i = 0; i < 20; ++i) Start(GetParam(), 20s);
  Start(0s, 5min);
  ExpectRight(20, 1);
  EXPECT_LE(runs.size(), 16);
}

TEST_P(WrongClockTest, CorrectedDuringTheRun) {
  Start(0s, 30min);
  Start(GetParam(), 5min);
  error = {};
  sim.Run(1min);
  ExpectRight(20, 1);
  Start(0s, 5min);
  ExpectRight(20, 1);
}

TEST_P(WrongClockTest, InTheVeryFirstRun) {
  Start(GetParam(), 30min);
  Start(0s, 5min);
  if (GetParam() == -kMonth) {
    // Nothing tells that from a month's stop. But Kafka dates the records, and still has the
    // offsets.
    EXPECT_NEAR(Seconds(FiguresOf(sim).age.value().value), Seconds(sim.elapsed() - 10min), 60);
    EXPECT_EQ(sim.report().groups.at(1).offsets_expire_at, std::nullopt);
  } else {
    // How long lagwatch was away is lost.
    ExpectRight(20, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(AheadOrBehind, WrongClockTest, testing::Values(kMonth, -kMonth, kTo1970));

TEST(Runs, ARightClockMovesNothing) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing").PoisonAt(1min);
  sim.Run(20min);
  Runs runs;
  RuleState state = sim.state;
  BeginRun(runs, state, sim.now() + 1h);
  EXPECT_FALSE(FollowWallClock(runs, state, {}));
  EXPECT_TRUE(state == sim.state);
}

}  // namespace
}  // namespace lagwatch
