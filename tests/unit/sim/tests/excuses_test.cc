// Silences, waits and gaps that have an innocent reason, and must be told from those that do not.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Not;

TEST(Eviction, IsNotTheEndOfAStayWithACommitAtItsEnd) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 9});
  // Each extra pod stays for about max.poll.interval.ms, and commits only as it goes.
  sim.Group("billing", {.commit_every = 10min}).AutoscaleEvery(10min + 48s, 1);
  EXPECT_THAT(sim.Run(3h), NeverAlerts());
}

TEST(Eviction, IsNotAScaleDownWhileRecordsWaitByDesign) {
  Simulation sim;
  sim.PolicyOf("orders-retry").retry = true;
  sim.Topic("orders-retry", {.partitions = 6, .records_per_second = 0}).BurstAt(35min, 30);
  sim.Group("billing", {.members = 2, .delay = 30min}).AutoscaleEvery(11min, 1);
  EXPECT_THAT(sim.Run(2h), NeverAlerts());
}

TEST(Eviction, IsNotADeployAtAnAbortedTail) {
  Simulation sim;
  sim.tailed = false;
  SimTopic& topic = sim.Topic("orders", {.partitions = 6, .transactional = true});
  SimGroup& group = sim.Group("billing", {.commit_style = CommitStyle::kAfterLastRecord});
  sim.At(59min, [&] { topic.spec.aborting = true; });
  topic.RateAt(1h, 0);
  group.DeployAt(64min).DeployAt(80min);
  EXPECT_THAT(sim.Run(2h), NeverPages());
}

TEST(MemberHung, EndsOnceTheGroupIsWholeAgainWhoeverCameBack) {
  Simulation sim;
  sim.tailed = false;
  sim.Topic("orders", {.partitions = 9});
  sim.Group("billing")
      .RestartOneEvery(7min, PodExit::kKill, 50min)
      .BlockAt(25min, kForever)
      .RecoverAt(38min);
  EXPECT_THAT(sim.Run(2h).firing(), IsEmpty());
}

TEST(DuplicateInstanceId, IsALoopAcrossHosts) {
  Simulation sim;
  sim.Topic("orders");
  SimGroup& group = sim.Group("billing", {.static_members = true});
  sim.Run(30min);
  sim.Every(1min, [&] {
    std::string& host = group.processes.front().member.host;
    host = host == "10.9.0.1" ? "10.9.0.2" : "10.9.0.1";
    group.Replace(0);
  });
  EXPECT_THAT(sim.Run(20min).pages(),
              ElementsAre("KafkaConsumerRebalanceLoop:duplicate_instance_id"));
}

TEST(CommitsByCount, AStaticMembersLastCommitIsNoStep) {
  Simulation sim;
  sim.Topic("orders", {.records_per_second = 30}).RateAt(2h, 0);
  sim.Group("billing", {.members = 1, .commit_after = 6000, .static_members = true})
      .DeployAt(1h + 30s);
  EXPECT_THAT(sim.Run(3h), NeverAlerts());
}

TEST(DelayConsumer, KeepsItsNormThroughAnOutage) {
  for (const GroupProtocol protocol : {GroupProtocol::kClassic, GroupProtocol::kSimple}) {
    Simulation sim;
    sim.Topic("orders");
    sim.Group("billing", {.delay = 20min, .protocol = protocol});
    sim.KafkaDownAt(2h, 14min);
    sim.Run(4h);
    EXPECT_THAT(sim.alerts(), Not(Contains(Field(&Alert::group, Name("billing")))));
  }
}

TEST(AbortedTail, IsNoPageForAGroupThatAssignsItself) {
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.transactional = true});
  sim.Group("billing",
            {.commit_style = CommitStyle::kAfterLastRecord, .protocol = GroupProtocol::kSimple});
  sim.At(59min, [&] { topic.spec.aborting = true; });
  topic.RateAt(1h, 0);
  EXPECT_THAT(sim.Run(2h), NeverPages());
}

TEST(Decline, KeepsItsClockWhenItTurnsIntoAStandstill) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 1});
  sim.Group("billing", {.members = 1}).SpeedAt(1h, 20).PoisonAt(1h + 9min);
  EXPECT_THAT(sim.Run(2h), FirstAlert(Within(1h, 1h + 15min)));
}

TEST(Decline, NamesTheCauseOfPartitionsThatWaitLongForTheirTurn) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 4, .records_per_second = 3}).RateAt(1h, 14);
  SimGroup& group =
      sim.Group("billing", {.members = 2, .speed = 4, .batch_size = 500, .fetch_size = 500});
  sim.Run(1h);
  // A fetch brings what waits, so the turns lengthen with the backlog.
  sim.Every(10min, [&] { group.spec.fetch_size += 500; });
  EXPECT_THAT(sim.Run(90min).firing(), Contains("KafkaLagGrowing:input_surge"))
      << testing::PrintToString(sim);
}

TEST(Standstill, KeepsItsCauseWhileItsBacklogIsDrained) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 6});
  sim.Group("billing", {.speed = 22}).StallAt(1h, 0).RecoverAt(90min);
  sim.Run(5h);
  ASSERT_THAT(sim.resolved(), testing::SizeIs(1));
  EXPECT_THAT(sim.resolved().front().causes, ElementsAre("member_stalled"));
}

}  // namespace
}  // namespace lagwatch
