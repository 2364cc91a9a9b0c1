// Rebalances, loss, replicas, and how alerts give way to each other.
#include <gmock/gmock.h>

#include "model/phrase.h"
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

void SetLayout(Snapshot& snapshot, const PartitionLayout& layout) {
  snapshot.topics[0].layout = SharedArray(std::vector(snapshot.topics[0].layout.size(), layout));
}

std::string Story(const Simulation& sim) {
  std::string story = sim.tailed ? "tailed" : "polled";
  for (const TimelineEvent& event : sim.report().groups.at(0).membership.timeline) {
    if (event.kind == TimelineEvent::Kind::kAssigned) continue;
    story += Say("\n{} ago: {} {} {}", sim.now() - event.at, ToString(event.kind), event.member_id,
                 event.reason);
  }
  return story;
}

TEST(RebalanceLoop, ARolloutOfAHundredIsSilentAtAnyPace) {
  for (const bool tailed : {true, false}) {
    for (const Duration pace : {Duration(2s), Duration(18s)}) {
      Simulation sim;
      sim.tailed = tailed;
      sim.Topic("orders", {.partitions = 100, .records_per_second = 1000});
      SimGroup& group = sim.Group("billing", {.members = 100, .cooperative = true});
      sim.Run(10min);
      for (int pod = 0; pod < 100; ++pod) {
        sim.After(pod * pace, [&, pod] { group.Restart(pod, PodExit::kClean, 8s, true); });
      }
      EXPECT_THAT(sim.Run(1h).alerts(), IsEmpty());
      EXPECT_EQ(sim.report().groups[0].membership.departures, 100);
    }
  }
}

TEST(RebalanceLoop, ATailThatRetellsWhatPollingSawInventsNoEviction) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing", {.members = 2});
  sim.Run(10min);
  std::vector<GroupRecord> unread;
  for (int round = 0; round < 5; ++round) {
    sim.tamper = [&](Snapshot& snapshot) {
      std::ranges::move(std::exchange(snapshot.groups[0].records, {}), std::back_inserter(unread));
      snapshot.groups[0].tailed = false;
    };
    group.Crash(0);
    sim.After(70s, [&] { group.Start(0); });
    sim.Run(2min);
    sim.tamper = [&](Snapshot& snapshot) {
      if (!unread.empty()) snapshot.groups[0].records = std::exchange(unread, {});
    };
    sim.Run(2min);
  }
  EXPECT_THAT(sim.pages(), ElementsAre("KafkaConsumerRebalanceLoop:session_timeout")) << Story(sim);
  EXPECT_EQ(sim.report().groups[0].membership.departures, 5);
}

TEST(RebalanceLoop, OneHeavyBatchThatGoesRoundIsNoRollout) {
  for (const bool tailed : {true, false}) {
    Simulation sim;
    sim.tailed = tailed;
    sim.Topic("orders", {.partitions = 12});
    SimGroup& group = sim.Group("billing", {.members = 12});
    sim.Run(10min);
    group.cursors[3].heavy = 6min;
    ASSERT_THAT(sim.Run(25min), FirstAlert(kRebalanceLoop, Within(10min, 23min))) << Story(sim);
    const Alert& alert = AlertOf(sim, kRebalanceLoop);
    EXPECT_EQ(alert.severity, Severity::kCritical);
    EXPECT_THAT(alert.explanation.cause, testing::AnyOf("poll_timeout", "poison_record"));
    EXPECT_THAT(DescriptionOf(alert), HasSubstr("max.poll.interval.ms"));
    EXPECT_THAT(alert.explanation.evidence, HasSubstr("partition 3"));
    group.cursors[3].heavy.reset();
    EXPECT_THAT(sim.Run(30min).firing(), IsEmpty());
    EXPECT_EQ(sim.alerts().size(), 1);
  }
}

TEST(RebalanceLoop, CountsEachGenerationOnceAsTheTailComesAndGoes) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing");
  for (int pod = 10; pod < 16; ++pod) {
    sim.Run(2min).tailed = pod % 2 == 0;
    sim.Run(1min);
    group.Start(pod);
  }
  EXPECT_EQ(sim.Run(1min).report().groups[0].membership.rebalances, 6);
}

TEST(RebalanceLoop, BlamesACoordinatorThatFrozeUnseen) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing", {.members = 1});
  sim.Run(10min);
  for (int freeze = 0; freeze < 5; ++freeze) {
    sim.watching = false;
    sim.Run(2min).watching = true;
    group.Stop(0);
    group.Start(0);
    sim.Run(2min);
  }
  EXPECT_THAT(sim.pages(), ElementsAre("KafkaConsumerRebalanceLoop:coordinator"));
}

TEST(RebalanceStorm, IsOnePageForManyGroups) {
  Simulation sim;
  sim.Topic("orders");
  for (int i = 0; i < 8; ++i) {
    SimGroup& group = sim.Group("group-" + std::to_string(i));
    sim.After(10min, [&] {
      sim.Every(
          3min,
          [&] {
            for (int pod = 0; pod < 3; ++pod) group.Crash(pod);
            sim.After(1min, [&] {
              for (int pod = 0; pod < 3; ++pod) group.Start(pod);
            });
          },
          30min);
    });
  }
  EXPECT_THAT(sim.Run(2h).pages(), ElementsAre("KafkaConsumerRebalanceStorm:unknown"));
  EXPECT_THAT(sim.firing(), IsEmpty());
}

TEST(Retention, WarnsBeforeTheLossAndCountsIt) {
  Simulation sim;
  sim.policy.expect = Expect::kIntermittent;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1, .retention = 3h});
  SimGroup& group = sim.Group("billing", {.members = 1});
  EXPECT_THAT(sim.Run(4h).alerts(), IsEmpty());
  group.StopAll();
  EXPECT_THAT(sim.Run(150min).pages(), ElementsAre("KafkaRetentionRisk:retention"));
  EXPECT_NEAR(Seconds(*sim.report().groups[0].topics[0].retention_headroom), 1800, 120);
  EXPECT_THAT(sim.Run(61min).pages(),
              ElementsAre("KafkaRetentionRisk:retention", "KafkaRecordsLost:retention"));
  EXPECT_EQ(sim.report().groups[0].topics[0].lost_records,
            topic.partitions[0].start - *group.cursors[0].committed);
}

TEST(Offsets, OneStaleAnswerIsNoRewind) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing");
  sim.Run(10min);
  sim.tamper = [once = true](Snapshot& snapshot) mutable {
    if (std::exchange(once, false))
      snapshot.groups[0].commits = {{.name = Name("orders"), .partitions = {{.offset = 5}}}};
  };
  EXPECT_THAT(sim.Run(10min).alerts(), IsEmpty());
}

TEST(Offsets, AStopAndAResetWithinOneSlowPollAreARewind) {
  Simulation sim;
  sim.policy.expect = Expect::kIntermittent;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1});
  SimGroup& group = sim.Group("billing", {.members = 1});
  sim.watching = false;
  sim.Run(1min);
  topic.spec.records_per_second = 0;
  sim.Run(1min).watching = true;
  sim.Run(1min).watching = false;
  group.StopAll();
  group.Seek(0, 1);
  sim.Run(40s).watching = true;
  EXPECT_THAT(sim.Run(1min).firing(), ElementsAre("KafkaOffsetsRewound:reset"));
}

TEST(Offsets, AHandlerThatRecoversSkipsNothing) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing", {.speed = 2});
  sim.Run(1h);
  group.spec.speed = 1e6;
  EXPECT_EQ(sim.Run(1min).report().groups[0].topics[0].skipped_records, 0);
  EXPECT_THAT(sim.firing(), IsEmpty());
}

TEST(Offsets, ASlowGroupThatRestartsAtTheEndHasSkipped) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1});
  SimGroup& group = sim.Group("billing", {.members = 1, .speed = 30, .batch_size = 10});
  sim.Run(1h + 2s);
  group.StopAll();
  group.Seek(0, topic.partitions[0].end());
  group.StartAll();
  EXPECT_THAT(sim.Run(1min).firing(), testing::Contains("KafkaOffsetsSkipped:reset"));
}

TEST(Replicas, EachAlertFiresOnceAndClears) {
  Simulation sim;
  sim.Topic("orders");
  sim.Run(1min).tamper = [](Snapshot& snapshot) {
    snapshot.topics[0].layout = {{.leader = 1, .replicas = {1, 2, 3}, .isr = {1, 2}},
                                 {.leader = 1, .replicas = {1, 3}, .isr = {1}},
                                 {.replicas = {3}}};
  };
  EXPECT_THAT(sim.Run(1h).pages(), UnorderedElementsAre("KafkaUnderReplicated:slow_follower",
                                                        "KafkaUnderMinIsr:replicas_out_of_sync",
                                                        "KafkaPartitionOffline:no_leader"));
  sim.tamper = [](Snapshot&) {};
  EXPECT_THAT(sim.Run(20s).firing(), IsEmpty());
}

TEST(Replicas, ALongReassignmentIsNoFault) {
  Simulation sim;
  sim.Topic("orders");
  sim.Run(1min).tamper = [](Snapshot& snapshot) {
    SetLayout(snapshot, {.leader = 1, .replicas = {1, 2, 3, 4}, .isr = {1, 2, 3}});
  };
  EXPECT_THAT(sim.Run(3h).alerts(), IsEmpty());
}

TEST(Replicas, NamesTheLastReplica) {
  Simulation sim;
  sim.Topic("orders");
  sim.Run(1min).tamper = [](Snapshot& snapshot) {
    SetLayout(snapshot, {.leader = 1, .replicas = {1, 2, 3}, .isr = {1}});
    snapshot.topics[0].config->min_insync_replicas = 1;
  };
  EXPECT_THAT(sim.Run(20min).pages(), ElementsAre("KafkaUnderReplicated:last_replica"));
  EXPECT_EQ(sim.report().topics[0].isr_shrinks, 3);
}

TEST(AlertBook, MissingDataNeitherFiresNorResolves) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 6});
  sim.Group("billing").PoisonAt(10min);
  sim.Group("shipping");
  sim.Run(25min).tamper = [](Snapshot& snapshot) { snapshot = {.at = snapshot.at}; };
  EXPECT_THAT(sim.Run(1h).firing(),
              UnorderedElementsAre("KafkaPartitionStuck:poison_record", "LagwatchBlind:unknown"));
  sim.tamper = {};
  EXPECT_THAT(sim.Run(20min).firing(), ElementsAre("KafkaPartitionStuck:poison_record"));
  EXPECT_EQ(sim.alerts().size(), 2);
}

TEST(AlertBook, OnlyAStepUpPagesAgain) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 6, .records_per_second = 300});
  sim.Group("billing", {.speed = 40}).PoisonAt(70min).StopAt(90min);
  EXPECT_THAT(sim.Run(110min).pages(),
              ElementsAre("KafkaLagGrowing:slow_consumers", "KafkaPartitionStuck:poison_record"));
  EXPECT_THAT(sim.report().alerts.at(0).explanation.summary, HasSubstr("has stopped"));
}

TEST(AlertBook, ARecreatedTopicHasNoHistory) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 1});
  SimGroup& group = sim.Group("billing", {.members = 1});
  sim.Run(1h);
  topic.id = "second";
  topic.partitions[0] = {};
  topic.Append(0, 100);
  group.Seek(0, 50);
  EXPECT_THAT(sim.Run(10min).alerts(), IsEmpty());
}

}  // namespace
}  // namespace lagwatch
