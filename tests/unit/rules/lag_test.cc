// Growth, hot and stuck partitions, stopped groups, and lag in seconds.
#include <gmock/gmock.h>

#include "tests/unit/sim/simulation.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const GroupTopicReport& FiguresOf(const Simulation& sim) {
  return sim.report().groups.at(0).topics.at(0);
}

TEST(LagGrowing, IgnoresTheSawtoothOfBatchedCommits) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing", {.commit_every = 3min});
  EXPECT_THAT(sim.Run(1h).alerts(), IsEmpty());
  EXPECT_EQ(sim.report().groups[0].verdict, Verdict::kHealthy);
}

TEST(LagGrowing, CatchesAConsumerAt85PercentWithinThreeWindowsAndResolves) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 6, .records_per_second = 300});
  SimGroup& group = sim.Group("billing", {.speed = 200});
  sim.Run(30min);
  group.spec.speed = 85;
  EXPECT_THAT(sim.Run(15min).firing(), ElementsAre("KafkaLagGrowing:slow_consumers"));
  EXPECT_EQ(FiguresOf(sim).members_needed, 4);
  EXPECT_THAT(sim.alerts().at(0).explanation.advice, HasSubstr("from 3 members to at least 4"));
  group.spec.speed = 115;
  sim.Run(6min);
  EXPECT_GT(FiguresOf(sim).catch_up, 5min);
  EXPECT_THAT(sim.Run(20min).firing(), IsEmpty());
  EXPECT_EQ(sim.alerts().size(), 1);
}

TEST(LagGrowing, AdvisesPartitionsWhenMembersAreCapped) {
  Simulation sim;
  sim.Topic("orders", {.records_per_second = 300});
  sim.Group("billing", {.speed = 40});
  EXPECT_THAT(sim.Run(20min).alerts().at(0).explanation.advice, HasSubstr("Add partitions"));
  EXPECT_EQ(FiguresOf(sim).members_needed, 3);
}

TEST(LagGrowing, M34NeedsSizeAndDelayAsWellAsTrend) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1, .records_per_second = 0});
  SimGroup& group = sim.Group("billing", {.members = 1, .speed = 0});
  sim.Every(1s, [&] {
    topic.partitions[0].end += 10;
    group.cursors[0].position += 10 - (5.0 / 60);
  });
  EXPECT_THAT(sim.Run(40min).alerts(), IsEmpty());
  EXPECT_GT(FiguresOf(sim).lag, 145);
  sim.policy[AlertKind::kLagGrowing].min_delay = 5s;
  EXPECT_THAT(sim.Run(20min).pages(), ElementsAre("KafkaLagGrowing:slow_consumers"));
}

TEST(LagGrowing, M35IsNotFooledByDips) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.records_per_second = 400});
  sim.Group("billing", {.speed = 100, .commit_after = 5000});
  sim.Every(6min, [&] {
    topic.spec.records_per_second = 0;
    sim.After(1min, [&] { topic.spec.records_per_second = 400; });
  });
  EXPECT_THAT(sim.Run(4h).pages(), ElementsAre("KafkaLagGrowing:slow_consumers"));
  EXPECT_EQ(sim.firing().size(), 1);
}

TEST(PartitionStuck, M33IgnoresAQuietTopicAndABurstThatIsDrainedInTurn) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.records_per_second = 1});
  sim.Group("billing", {.members = 1, .speed = 2, .fetch_size = 2000});
  sim.Run(10min);
  topic.spec.records_per_second = 0;
  sim.Run(20min);
  topic.partitions[0].end += 1;
  sim.Run(20min);
  for (SimTopic::Partition& partition : topic.partitions) partition.end += 2000;
  EXPECT_THAT(sim.Run(2h).alerts(), IsEmpty());
  EXPECT_EQ(FiguresOf(sim).lag, 0);
}

TEST(PartitionStuck, CatchesEveryRhythmAndSparesItWhileHealthy) {
  for (const GroupSpec& spec : {GroupSpec{.commit_after = 1}, GroupSpec{.commit_after = 2000},
                                GroupSpec{.commit_every = 5s}, GroupSpec{.commit_every = 1h}}) {
    Simulation sim;
    sim.Topic("orders");
    SimGroup& group = sim.Group("billing", spec);
    EXPECT_THAT(sim.Run(6h).alerts(), IsEmpty());
    group.cursors[1].poisoned = true;
    ASSERT_THAT(sim.Run(5h).pages(), ElementsAre("KafkaPartitionStuck:poison_record"));
    EXPECT_THAT(sim.alerts()[0].explanation.partitions, ElementsAre(1));
    group.cursors[1].poisoned = false;
    EXPECT_THAT(sim.Run(3h).firing(), IsEmpty());
  }
}

TEST(PartitionStuck, FindsAPoisonFirstRecord) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing").cursors[2].poisoned = true;
  EXPECT_THAT(sim.Run(20min).pages(), ElementsAre("KafkaPartitionStuck:no_commit"));
  EXPECT_EQ(FiguresOf(sim).partitions.back().problem, PartitionProblem::kNoCommit);
}

TEST(PartitionStuck, SparesAGroupThatKeepsItsOffsetsElsewhere) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing", {.commit_every = 1000h});
  EXPECT_THAT(sim.Run(5h).alerts(), IsEmpty());
}

TEST(PartitionStuck, TimeThatWasNotObservedIsNoStall) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing");
  sim.Run(10min);
  group.cursors[0].poisoned = true;
  sim.Run(1min).watching = false;
  sim.Run(3h).watching = true;
  EXPECT_THAT(sim.Run(8min).alerts(), IsEmpty());
  EXPECT_THAT(sim.Run(3min).pages(), ElementsAre("KafkaPartitionStuck:poison_record"));
}

TEST(GroupStopped, DayOneIsQuietUnlessTheGroupIsExpected) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing", {.members = 0}).cursors[0].committed = 1;
  EXPECT_THAT(sim.Run(2h).alerts(), IsEmpty());
  EXPECT_EQ(sim.report().groups[0].verdict, Verdict::kDormant);
  sim.policy.expect = Expect::kAlways;
  ASSERT_THAT(sim.Run(6min).pages(), ElementsAre("KafkaGroupStopped:no_members"));
  EXPECT_EQ(sim.alerts()[0].severity, Severity::kCritical);
}

TEST(GroupStopped, LearnsANightlyJobAndNoticesAMissedNight) {
  Simulation sim;
  sim.Topic("orders", {.records_per_second = 1});
  SimGroup& group = sim.Group("export", {.members = 1});
  sim.After(20min, [&] { group.StopAll(); });
  sim.Every(
      24h,
      [&] {
        group.Start(0);
        sim.After(20min, [&] { group.StopAll(); });
      },
      96h);
  ASSERT_EQ(sim.Run(97h).alerts().size(), 2);
  EXPECT_EQ(sim.alerts()[0].severity, Severity::kWarning);
  EXPECT_EQ(sim.report().groups[0].expect, Expect::kIntermittent);
  EXPECT_THAT(sim.Run(26h).firing(), ElementsAre("KafkaGroupStopped:no_members"));
}

TEST(GroupStopped, CatchesAGroupThatCommitsWithoutJoining) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("flink", {.commit_every = 2min, .protocol = GroupProtocol::kSimple});
  EXPECT_THAT(sim.Run(2h).alerts(), IsEmpty());
  group.StopAll();
  EXPECT_THAT(sim.Run(1h).pages(), ElementsAre("KafkaGroupStopped:no_members"));
}

TEST(LagSeconds, IsWithinAnIntervalOrFivePercent) {
  for (const std::string_view producer : {"steady", "bursty", "idle"}) {
    Simulation sim;
    SimTopic& topic = sim.Topic("orders");
    const SimGroup& group = sim.Group("billing", {.speed = 8});
    if (producer == "bursty") sim.Every(17min, [&] { topic.partitions[0].end += 20'000; });
    if (producer == "idle") sim.After(50min, [&] { topic.spec.records_per_second = 0; });
    sim.watching = false;
    sim.Run(40min + 1s).watching = true;
    sim.Run(10s);
    EXPECT_TRUE(FiguresOf(sim).age->lower_bound);
    for (int cycle = 0; cycle < 300; ++cycle) {
      const Age age = *FiguresOf(sim.Run(10s)).age;
      const double truth = Seconds(sim.TrueAge(group));
      ASSERT_FALSE(age.lower_bound) << producer << cycle;
      ASSERT_NEAR(Seconds(age.value), truth, std::max(10.0, truth / 20)) << producer << cycle;
    }
  }
}

}  // namespace
}  // namespace lagwatch
