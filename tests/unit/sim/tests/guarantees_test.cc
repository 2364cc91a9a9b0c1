// Inputs on which an explanation or an excuse could hide a symptom, or invent one.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Standstill, FiresWhileAnotherPodKeepsRestarting) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 3, .records_per_second = 50});
  sim.Group("billing", {.members = 3}).RestartOneEvery(12min).PoisonAt(1h);
  EXPECT_THAT(sim.Run(2h), FirstAlert(kPartitionStuck, Within(1h, 1h + 13min)));
}

TEST(Standstill, FiresWhileTheGroupAutoscales) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 12});
  sim.Group("billing").AutoscaleEvery(8min).PoisonAt(1h);
  EXPECT_THAT(sim.Run(2h), FirstAlert(kPartitionStuck, Within(1h, 1h + 13min)));
  EXPECT_THAT(sim.resolved(), IsEmpty());
}

TEST(Standstill, IsCriticalThoughItsOwnerIsBehindOnTheRest) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing", {.members = 1}).SpeedAt(30min, 25).PoisonAt(1h);
  EXPECT_THAT(sim.Run(1h + 13min), Fires(kPartitionStuck, "poison_record"));
  EXPECT_EQ(AlertOf(sim, kPartitionStuck).severity, Severity::kCritical);
}

TEST(Standstill, AHandlerThatOutlastsThePollIntervalIsAPollTimeout) {
  for (const bool tailed : {true, false}) {
    for (const int members : {1, 3}) {
      Simulation sim;
      sim.tailed = tailed;
      sim.Topic("orders");
      sim.Group("billing", {.members = members}).BlockAt(1h, 10min);
      EXPECT_THAT(sim.Run(2h), FirstCause("poll_timeout", Within(1h, 1h + 13min)));
    }
  }
}

TEST(Standstill, IsGrowingLagWhenItsOwnAlertIsOff) {
  Simulation sim;
  sim.policy[kPartitionStuck].enabled = false;
  sim.Topic("orders", {.records_per_second = 1000});
  SimGroup& group = sim.Group("billing", {.speed = 1000});
  sim.At(1h, [&] { group.stalled = true; });
  EXPECT_THAT(sim.Run(2h), FirstAlert(kLagGrowing, Within(1h, 1h + 13min)));
  EXPECT_THAT(sim, HasVerdict(Verdict::kWarning));
}

TEST(Standstill, HoldsThroughAnOutageOfKafka) {
  for (const bool sessions_expire : {true, false}) {
    Simulation sim;
    sim.Topic("orders", {.partitions = 6});
    sim.Group("billing").PoisonAt(1h);
    const std::int64_t healthy = sim.Run(80min).TimesJudged(Verdict::kHealthy);
    sim.KafkaDownAt(90min, 3min, sessions_expire);
    EXPECT_THAT(sim.Run(1h).pages(), ElementsAre("KafkaPartitionStuck:poison_record"));
    EXPECT_THAT(sim.resolved(),
                Not(testing::Contains(testing::Field(&Alert::kind, kPartitionStuck))));
    EXPECT_EQ(sim.TimesJudged(Verdict::kHealthy), healthy);
  }
}

TEST(Loop, ThatEndsInAnOutageResolvesOnceTheGroupHasBeenSeenQuiet) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing");
  for (Duration at = 20min; at < 1h; at += 3min) {
    sim.At(at, [&] { group.Restart(0, PodExit::kError, 30s); });
  }
  sim.LagwatchDownAt(59min, 16min).Run(84min);
  EXPECT_THAT(sim.firing(), ElementsAre(testing::StartsWith("KafkaConsumerRebalanceLoop")));
  EXPECT_THAT(sim.Run(2min).firing(), testing::IsEmpty());
}

TEST(Standstill, AnAbortedTailIsNoPage) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1, .transactional = true});
  sim.Group("billing", {.members = 1, .commit_style = CommitStyle::kAfterLastRecord});
  topic.RateAt(1h, 0);
  sim.Run(65min);
  topic.spec.aborting = true;
  topic.Append(0, 10);
  EXPECT_THAT(sim.Run(2h), NeverPages());
  EXPECT_THAT(DescriptionOf(AlertOf(sim, kPartitionStuck)), HasSubstr("aborted"));
}

TEST(Standstill, OneRecordAfterSteadyInputHasStoppedIsNotShortOfAStep) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 1}).RateAt(1h, 0).BurstAt(90min, 1);
  sim.Group("billing", {.members = 1}).PoisonAt(80min, 0);
  EXPECT_THAT(sim.Run(2h), Fires(kPartitionStuck, "hung_handler"));
  EXPECT_LE(AlertOf(sim, kPartitionStuck).fired_at, sim.now() - 17min);
}

TEST(Standstill, ARetryTopicMayHoldItsBursts) {
  Simulation sim;
  sim.PolicyOf("orders-retry").retry = true;
  sim.Topic("orders-retry", {.records_per_second = 0}).BurstAt(30min, 40).BurstAt(2h, 40);
  sim.Group("billing", {.delay = 15min});
  EXPECT_THAT(sim.Run(4h), NeverAlerts());
}

TEST(Stopped, CountsAFewRecordsOnEachOfManyPartitions) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 50}).RateAt(65min, 0).BurstAt(71min, 5);
  sim.Group("billing").StopAt(70min);
  EXPECT_THAT(sim.Run(101min), FirstAlert(kGroupStopped, Within(71min, 84min)));
  EXPECT_EQ(FiguresOf(sim).lag, 250);
  EXPECT_NEAR(Seconds(FiguresOf(sim).age.value().value), 1800, 30);
}

class TwoServices : public testing::Test {
 protected:
  TwoServices() {
    sim.Topic("orders");
    sim.Topic("refunds");
    sim.Group("billing", {.members = 2,
                          .topics = {"orders", "refunds"},
                          .subscriptions = {{"orders"}, {"refunds"}}})
        .StopOneAt(1h, 1);
  }

  Simulation sim;
};

TEST_F(TwoServices, TheTopicOfOneThatExitsHasNoOwner) {
  EXPECT_THAT(sim.Run(2h), FirstCause("no_owner", Within(1h, 1h + 13min)));
  EXPECT_THAT(sim, Fires(kPartitionStuck, "no_owner"));
  EXPECT_GT(FiguresOf(sim, 1).lag, 170'000);
}

TEST_F(TwoServices, AUsersLimitStillCounts) {
  sim.policy.expect = Expect::kAlways;
  sim.policy[kLagHigh].max_lag = 1000;
  sim.policy[kPartitionStuck].enabled = sim.policy[kLagGrowing].enabled = false;
  EXPECT_THAT(sim.Run(2h), FirstAlert(kLagHigh, Within(1h, 1h + 7min)));
}

TEST(NoCommit, APoisonedFirstRecordShowsItsBacklog) {
  Simulation sim;
  sim.Topic("orders");
  const SimGroup& group = sim.Group("billing").PoisonAt(0s, 2);
  EXPECT_THAT(sim.Run(30min), Fires(kPartitionStuck, "no_commit"));
  EXPECT_EQ(PartitionOf(sim, 2).problem, PartitionProblem::kNoCommit);
  EXPECT_GT(PartitionOf(sim, 2).backlog, 29'000);
  EXPECT_NEAR(Seconds(FiguresOf(sim).age.value().value), Seconds(sim.TrueAge(group)), 60);
}

TEST(NoCommit, OldRecordsOnAnOwnedPartitionAreMarked) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.weights = {1, 1, 0}});
  topic.Append(2, 779);
  sim.Group("billing").PoisonAt(0s, 2);
  sim.watching = false;
  sim.Run(1h).watching = true;
  sim.Run(20min);
  EXPECT_EQ(PartitionOf(sim, 2).problem, PartitionProblem::kNoCommit);
  EXPECT_EQ(PartitionOf(sim, 2).backlog, 779);
  EXPECT_THAT(sim, Not(HasVerdict(Verdict::kHealthy)));
}

TEST(CommitOutsideTheLog, PastTheEndIsMarkedAndIsNotHealthy) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1, .records_per_second = 0});
  topic.Append(0, 100);
  SimGroup& group = sim.Group("billing", {.members = 1});
  group.Seek(0, 5000);
  EXPECT_THAT(sim.Run(10min), Not(HasVerdict(Verdict::kHealthy)));
  EXPECT_EQ(PartitionOf(sim, 0).problem, PartitionProblem::kCommitPastEnd);

  // The client finds its offset out of range, and goes on from the end. Nothing is read twice.
  group.Seek(0, 100);
  topic.spec.records_per_second = 1;
  EXPECT_THAT(sim.Run(30min), HasVerdict(Verdict::kHealthy));
  EXPECT_EQ(PartitionOf(sim, 0).problem, PartitionProblem::kNone);
  EXPECT_EQ(FiguresOf(sim).rewound_records, 0);
  EXPECT_THAT(sim.firing(), IsEmpty());
}

TEST(CommitOutsideTheLog, BeforeTheStartOfAnEmptyLogIsNoBacklog) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1, .records_per_second = 0});
  topic.Append(0, 1000);
  topic.partitions[0].start = 1000;
  SimGroup& group = sim.Group("billing", {.members = 0});
  group.Seek(0, 10);
  sim.Run(10min);
  EXPECT_EQ(PartitionOf(sim, 0).problem, PartitionProblem::kCommitBeforeStart);
  EXPECT_EQ(PartitionOf(sim, 0).backlog, 0);

  group.Start(0);
  topic.spec.records_per_second = 1;
  EXPECT_THAT(sim.Run(30min), HasVerdict(Verdict::kHealthy));
  EXPECT_EQ(PartitionOf(sim, 0).problem, PartitionProblem::kNone);
  EXPECT_THAT(sim.firing(), IsEmpty());
}

TEST(OffsetsExpiring, AResetByHandDoesNotRestartAClassicGroupsClock) {
  Simulation sim;
  sim.policy.expect = Expect::kIntermittent;
  sim.Topic("orders", {.partitions = 1});
  SimGroup& group = sim.Group("billing", {.members = 1}).StopAt(1h);
  sim.At(5h, [&] { group.Seek(0, 10); });
  sim.At(6h, [&] { group.Seek(0, 500); });
  const Time expiry = sim.Run(7h).report().groups.at(0).offsets_expire_at.value();
  EXPECT_NEAR(Seconds(expiry - sim.began()), Seconds(1h + 168h), 30);
}

TEST(HotPartition, DoesNotSayThatAnOwnerKeepsUpWhenAllItsPartitionsAreLate) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 60, .records_per_second = 60});
  sim.Group("billing");
  sim.At(1h, [&] {
    topic.spec.weights[0] = 200;
    topic.spec.records_per_second = 259;
  });
  ASSERT_THAT(sim.Run(2h), FirstAlert(Within(1h, 1h + 15min)));
  for (const Alert& alert : sim.report().alerts) {
    EXPECT_THAT(alert.explanation.summary + DescriptionOf(alert),
                Not(HasSubstr("keeps up on the rest")));
  }
}

}  // namespace
}  // namespace lagwatch
