// The delay that objectives build on, and the part of it that autoscalers do.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

class Delay : public testing::TestWithParam<bool> {
 protected:
  Delay() {
    sim.tailed = GetParam();
    sim.after_poll = [this] {
      if (sim.elapsed() < 1h) return;
      const auto now =
          sim.report().groups.at(0).topics.empty() ? std::nullopt : FiguresOf(sim).lateness;
      unknown += now ? 0 : 1;
      if (now) most = {std::max(most.delay, now->delay), std::max(most.scalable, now->scalable)};
    };
  }

  Lateness Now() const { return FiguresOf(sim).lateness.value(); }

  Simulation sim;
  SimTopic& orders = sim.Topic("orders", {.partitions = 6, .records_per_second = 120});
  Lateness most;  // After the first hour.
  int unknown = 0;
};

INSTANTIATE_TEST_SUITE_P(Tail, Delay, testing::Bool());

TEST_P(Delay, IsNearZeroHoweverRarelyAGroupCommits) {
  sim.Group("billing", {.commit_every = 10min});
  sim.Run(3h);
  EXPECT_LE(most.delay, 20s);
  EXPECT_EQ(unknown, 0);
}

TEST_P(Delay, IsUnknownWhileALongWaitMayBeARareCommit) {
  sim.Group("billing", {.commit_every = 30min});
  sim.Run(20min);
  EXPECT_EQ(FiguresOf(sim).lateness, std::nullopt);
}

TEST_P(Delay, StaysWithinAMinuteThroughARollout) {
  sim.Group("billing", {.commit_every = 90s}).DeployAt(70min);
  sim.Run(2h);
  EXPECT_LE(most.delay, 60s);
}

TEST_P(Delay, OfASlowGroupIsNearlyAllScalable) {
  const SimGroup& group = sim.Group("billing").SpeedAt(1h, 20);
  sim.Run(90min);
  EXPECT_NEAR(Seconds(Now().delay), Seconds(sim.TrueAge(group)), 60);
  EXPECT_GT(Now().scalable, Scaled(Now().delay, 0.9));
}

TEST_P(Delay, IsNotScalableOnceEachMemberHasOnePartition) {
  sim.Group("billing", {.members = 6}).SpeedAt(1h, 10);
  sim.Run(90min);
  EXPECT_GT(most.delay, 10min);
  EXPECT_EQ(most.scalable, 0s);
}

TEST_P(Delay, OfAStuckRecordIsNeverScalable) {
  sim.Group("billing").PoisonAt(1h);
  sim.Run(90min);
  EXPECT_GT(Now().delay, 29min);
  EXPECT_EQ(most.scalable, 0s);
}

TEST_P(Delay, OfAStalledMemberIsNeverScalable) {
  sim.Group("billing").StallAt(1h, 1);
  sim.Run(90min);
  EXPECT_GT(Now().delay, 29min);
  EXPECT_EQ(most.scalable, 0s);
}

TEST_P(Delay, OfAHotPartitionIsNeverScalable) {
  sim.Group("billing");
  sim.At(1h, [&] {
    orders.spec.weights = {10};
    orders.spec.records_per_second = 300;
  });
  sim.Run(90min);
  EXPECT_GT(Now().delay, 10min);
  EXPECT_EQ(most.scalable, 0s);
}

TEST_P(Delay, OfALoopIsNeverScalable) {
  sim.Group("billing").BlockAt(1h, 6min);
  EXPECT_THAT(sim.Run(2h), Fires(kRebalanceLoop, "poll_timeout"));
  EXPECT_GT(Now().delay, 50min);
  EXPECT_EQ(most.scalable, 0s);
}

TEST_P(Delay, OfARecordThatCrashesItsOwnersStaysUnderAMinuteOfScalable) {
  SimGroup& group = sim.Group("billing");
  sim.At(1h, [&] { group.cursors[0].fatal = PodExit::kKill; });
  sim.Run(2h);
  EXPECT_GT(Now().delay, 50min);
  EXPECT_LT(most.scalable, 1min);
}

TEST_P(Delay, OfARewindLoopIsNotScalableFromItsSecondRewind) {
  sim.Group("billing").RewindLoopAt(55min, 2min);
  sim.Run(2h);
  EXPECT_GT(most.delay, 10min);
  EXPECT_EQ(most.scalable, 0s);
}

TEST_P(Delay, OfAGroupThatIsScaledToZeroIsAllScalable) {
  sim.Group("billing").StopAt(1h);
  sim.Run(80min);
  EXPECT_GT(Now().delay, 19min);
  EXPECT_EQ(Now().scalable, Now().delay);
}

TEST_P(Delay, LeavesOutTheWaitThatARetryTopicIsFor) {
  sim.PolicyOf("orders").retry = true;
  sim.Group("billing", {.delay = 10min});
  sim.Run(2h);
  EXPECT_LE(most.delay, 30s);
}

TEST_P(Delay, IsUnknownWhileKafkaIsDown) {
  sim.Group("billing");
  sim.KafkaDownAt(1h, 20min).Run(75min);
  EXPECT_GT(unknown, 80);
}

}  // namespace
}  // namespace lagwatch
