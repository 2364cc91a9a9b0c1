// Causes, alerts and verdicts from end to end, with the offsets topic tailed and without.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class NamedCause : public testing::TestWithParam<bool> {
 protected:
  NamedCause() { sim.tailed = GetParam(); }

  Simulation sim;
  SimTopic& orders = sim.Topic("orders", {.partitions = 6, .records_per_second = 120});
  const Within outage_deadline = {1h, 1h + 13min};
  const Within decline_deadline = {1h, 1h + 15min + 30s};
};

INSTANTIATE_TEST_SUITE_P(Tail, NamedCause, testing::Bool());

TEST_P(NamedCause, MemberStalled) {
  sim.Group("billing").StallAt(1h, 1);
  EXPECT_THAT(sim.Run(90min), FirstAlert(kPartitionStuck, outage_deadline));
  EXPECT_THAT(sim, Fires(kPartitionStuck, "member_stalled"));
  EXPECT_THAT(AlertOf(sim, kPartitionStuck).explanation.partitions, ElementsAre(2, 3));
  EXPECT_THAT(AlertOf(sim, kPartitionStuck).explanation.evidence, HasSubstr("pod-1"));
}

TEST_P(NamedCause, NoOwnerOfNewPartitions) {
  sim.Group("billing", {.watches_partitions = false});
  sim.At(1h, [&] { orders.AddPartitions(2); });
  EXPECT_THAT(sim.Run(90min), FirstCause("no_owner", outage_deadline));
  EXPECT_THAT(AlertOf(sim, kPartitionStuck).explanation.partitions, ElementsAre(6, 7));
  EXPECT_EQ(PartitionOf(sim, 7).problem, PartitionProblem::kNoOwner);
}

TEST_P(NamedCause, ARareCommitIsNoExcuseForHavingNoOwner) {
  SimGroup& group = sim.Group("billing", {.commit_every = 10min});
  sim.At(61min, [&] {
    group.cursors[0].unassigned = true;
    group.Rebalance();
  });
  EXPECT_THAT(sim.Run(66min), HasVerdict(Verdict::kBehind));
  EXPECT_EQ(PartitionOf(sim, 0).problem, PartitionProblem::kNoOwner);
  sim.At(71min, [&] { group.Rebalance(); });
  EXPECT_THAT(sim.Run(5min + 30s), HasVerdict(Verdict::kBehind));
}

TEST_P(NamedCause, ARolloutThatMovesOffATopicIsSilent) {
  sim.Topic("refunds");
  SimGroup& group = sim.Group("billing", {.topics = {"orders", "refunds"}}).DeployAt(1h);
  for (int pod = 0; pod < 3; ++pod) group.Subscribe(pod, {"orders"});
  EXPECT_THAT(sim.Run(3h), NeverAlerts());
  EXPECT_THAT(sim, HasVerdict(Verdict::kHealthy));
}

TEST_P(NamedCause, MixedSubscriptions) {
  sim.Topic("sms");
  SimGroup& group = sim.Group("notifier", {.members = 1,
                                           .speed = 500,
                                           .assigns_leaders_topics = true,
                                           .topics = {"orders", "sms"},
                                           .subscriptions = {{"orders"}, {"sms"}}});
  sim.At(1h, [&] { group.Start(1); });
  EXPECT_THAT(sim.Run(90min), FirstAlert(kPartitionStuck, outage_deadline));
  // Only the offsets topic tells subscriptions.
  EXPECT_THAT(sim, Fires(kPartitionStuck, sim.tailed ? "mixed_subscriptions" : "member_stalled"));
}

TEST_P(NamedCause, RewindLoop) {
  sim.Group("billing").RewindLoopAt(1h, 2min);
  EXPECT_THAT(sim.Run(2h), FirstCause("rewind_loop", Within(1h, 1h + 15min)));
  EXPECT_THAT(sim, Fires(kPartitionStuck, "rewind_loop"));
}

TEST_P(NamedCause, InputSurge) {
  orders.RateAt(1h, 500);
  sim.Group("billing");
  EXPECT_THAT(sim.Run(90min), FirstCause("input_surge", decline_deadline));
  EXPECT_THAT(sim, Fires(kLagGrowing, "input_surge"));
}

TEST_P(NamedCause, FewerMembers) {
  sim.Group("billing", {.speed = 50}).StopOneAt(1h, 1).StopOneAt(1h, 2);
  EXPECT_THAT(sim.Run(90min), FirstCause("fewer_members", decline_deadline));
  EXPECT_THAT(sim, Fires(kLagGrowing, "fewer_members"));
}

TEST_P(NamedCause, FewerMembersInAGroupThatIsOftenALittleLate) {
  sim.Group("billing", {.speed = 90}).PauseEvery(2min, 35s).StopOneAt(1h, 1).StopOneAt(1h, 2);
  EXPECT_THAT(sim.Run(90min), Fires(kLagGrowing, "fewer_members"));
}

TEST_P(NamedCause, NotCatchingUpFollowsSlowConsumersInOneAlert) {
  SimGroup& group = sim.Group("billing").SpeedAt(1h, 8).SpeedAt(85min, 100);
  sim.At(85min, [&] { group.spec.delay = 20min; });
  EXPECT_THAT(sim.Run(3h), FirstCause("slow_consumers", decline_deadline));
  EXPECT_THAT(sim, Fires(kLagGrowing, "not_catching_up"));
  EXPECT_THAT(AlertOf(sim, kLagGrowing).causes, ElementsAre("slow_consumers", "not_catching_up"));
  EXPECT_EQ(sim.alerts().size(), 1);
  group.spec.delay = 0s;
  EXPECT_THAT(sim.Run(40min).firing(), IsEmpty());
}

TEST_P(NamedCause, ALevelDelayBecomesTheNormAfterADay) {
  sim.step = 5s;
  SimGroup& group = sim.Group("billing").SpeedAt(1h, 8).SpeedAt(85min, 100);
  sim.At(85min, [&] { group.spec.delay = 20min; });
  EXPECT_THAT(sim.Run(24h), Fires(kLagGrowing, "not_catching_up"));
  EXPECT_THAT(sim.Run(4h).firing(), IsEmpty());
}

TEST_P(NamedCause, MemberHung) {
  sim.Group("billing").HangAt(1h, 0).RecoverAt(90min);
  EXPECT_THAT(sim.Run(73min), Fires(kMemberHung, "poll_timeout"));
  EXPECT_THAT(sim, NeverPages());
  EXPECT_THAT(sim.Run(40min).firing(), IsEmpty());
}

TEST_P(NamedCause, Diverted) {
  sim.Topic("emails");
  sim.Group("mailer");
  sim.PolicyOf("emails-dlt").dead_letter = true;
  sim.Topic("emails-dlt", {.records_per_second = 0}).RateAt(1h, 50);
  EXPECT_THAT(sim.Run(80min), Fires(kDeadLettersGrowing, "diverted"));
  const Alert& alert = AlertOf(sim, kDeadLettersGrowing);
  EXPECT_EQ(alert.severity, Severity::kWarning);
  EXPECT_THAT(alert.explanation.summary + DescriptionOf(alert), HasSubstr("mailer"));
}

TEST_P(NamedCause, AFewDeadLettersAreNotDiverted) {
  sim.Topic("emails");
  sim.Group("mailer");
  sim.PolicyOf("emails-dlt").dead_letter = true;
  sim.Topic("emails-dlt", {.records_per_second = 0.1});
  EXPECT_THAT(sim.Run(1h), NeverAlerts());
  EXPECT_EQ(AlertOf(sim, kDeadLettersGrowing).severity, Severity::kInfo);
}

TEST_P(NamedCause, TopicSilent) {
  orders.RateAt(6h, 0).RateAt(8h, 120);
  sim.Group("billing");
  EXPECT_THAT(sim.Run(6h).alerts(), IsEmpty());
  EXPECT_THAT(sim.Run(2h - 1min), Fires(kTopicSilent, "no_input"));
  EXPECT_THAT(sim, NeverAlerts());
  EXPECT_THAT(sim.Run(20min).firing(), IsEmpty());
}

TEST_P(NamedCause, AGroupThatDrainsABurstIsBehind) {
  orders.BurstAt(1h, 100'000);
  sim.Group("billing");
  EXPECT_THAT(sim.Run(80min), HasVerdict(Verdict::kBehind));
  EXPECT_THAT(sim.Run(1h), HasVerdict(Verdict::kHealthy));
  EXPECT_THAT(sim, NeverAlerts());
}

}  // namespace
}  // namespace lagwatch
