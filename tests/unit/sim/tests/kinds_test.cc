// Streams and share groups, where they differ from consumer groups.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

GroupSpec Shared(int members = 3) {
  return {.members = members, .commit_every = kEachBatch, .protocol = GroupProtocol::kShare};
}

class ShareGroup : public testing::Test {
 protected:
  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 2});
};

TEST_F(ShareGroup, ThatRejectsEveryRecordHasNoLagAndIsNotHealthy) {
  SimGroup& group = sim.Group("jobs", Shared());
  sim.At(1h, [&] { group.rejecting = true; });
  EXPECT_THAT(sim.Run(2h), FirstCause("rejected", Within(1h, 1h + 2min)));
  EXPECT_THAT(sim, HasVerdict(Verdict::kWarning));
  EXPECT_LT(FiguresOf(sim).lag, 100);
  EXPECT_NEAR(static_cast<double>(FiguresOf(sim).discarded_records.value()), 180'000, 2'000);
  EXPECT_EQ(sim.alerts().size(), 1);
}

TEST_F(ShareGroup, ThatDiscardsRecoversByAcceptingAndNotByFallingQuiet) {
  SimGroup& group = sim.Group("jobs", Shared());
  sim.At(1h, [&] { group.releasing = true; });
  topic.RateAt(70min, 0).RateAt(3h, 50);
  sim.At(2h, [&] { group.releasing = false; });
  EXPECT_THAT(sim.Run(3h), Fires(kRecordsDiscarded, "delivery_limit"));
  EXPECT_THAT(sim.resolved(),
              Not(testing::Contains(testing::Field(&Alert::kind, kRecordsDiscarded))));
  EXPECT_THAT(sim.Run(3min), HasVerdict(Verdict::kHealthy));
}

TEST_F(ShareGroup, ThatRejectsAllOfAThinTopicIsFoundByItsLastRecords) {
  topic.spec.records_per_second = 1.0 / 600;
  sim.Group("jobs", Shared()).rejecting = true;
  EXPECT_THAT(sim.Run(5h).pages(), ElementsAre("KafkaRecordsDiscarded:rejected"));
}

TEST_F(ShareGroup, WithOneRecordAtItsLimitIsToldOfAndPagesNobody) {
  sim.Group("jobs", Shared()).PoisonAt(1h, 1);
  EXPECT_THAT(sim.Run(62min), Fires(kRecordsDiscarded, "delivery_limit"));
  EXPECT_THAT(AlertOf(sim, kRecordsDiscarded).explanation.partitions, ElementsAre(1));
  EXPECT_THAT(sim.Run(10min), NeverAlerts());
  EXPECT_THAT(sim.firing(), IsEmpty());
  EXPECT_EQ(FiguresOf(sim).redeliveries, 4);
  EXPECT_EQ(FiguresOf(sim).discarded_records, 1);
}

TEST_F(ShareGroup, AWarningEndsThoughSingleRecordsGoOnFailing) {
  SimGroup& group = sim.Group("jobs", Shared());
  sim.Every(2min, [&] { group.cursors[0].poisoned = true; });
  sim.At(1h, [&] { group.rejecting = true; });
  sim.At(70min, [&] { group.rejecting = false; });
  EXPECT_THAT(sim.Run(69min), HasVerdict(Verdict::kWarning));
  EXPECT_THAT(sim.Run(15min), HasVerdict(Verdict::kHealthy));
  EXPECT_EQ(AlertOf(sim, kRecordsDiscarded).severity, Severity::kInfo);
}

TEST_F(ShareGroup, TakesNoMarkerForARejectionButSeesRejectionsAmongThem) {
  topic.spec = {.partitions = 2, .records_per_second = 2, .weights = {1, 1}, .transactional = true};
  SimGroup& group = sim.Group("jobs", Shared());
  EXPECT_THAT(sim.Run(2h).alerts(), IsEmpty());
  group.rejecting = true;
  EXPECT_THAT(sim.Run(5min), Fires(kRecordsDiscarded, "rejected"));
}

TEST_F(ShareGroup, IsToldToScalePastItsPartitions) {
  SimGroup& group = sim.Group("jobs", Shared(2)).SpeedAt(1h, 10);
  EXPECT_THAT(sim.Run(75min), Fires(kLagGrowing, "slow_consumers"));
  EXPECT_THAT(AlertOf(sim, kLagGrowing).explanation.advice,
              HasSubstr("more members than partitions"));
  EXPECT_GE(FiguresOf(sim).members_needed, 5);
  EXPECT_EQ(FiguresOf(sim).lateness.value().scalable, FiguresOf(sim).lateness.value().delay);
  for (int pod = 2; pod < 12; ++pod) group.Start(pod);
  EXPECT_THAT(sim.Run(30min).firing(), IsEmpty());
  EXPECT_THAT(sim.report().groups.at(0).owners, IsEmpty());
}

TEST_F(ShareGroup, ThatStartedAtTheEndOfAQuietPartitionIsHealthy) {
  topic.spec.weights = {1, 0};
  topic.Append(1, 500);
  GroupSpec spec = Shared();
  spec.from_latest = true;
  sim.Group("jobs", spec);
  EXPECT_THAT(sim.Run(1h), HasVerdict(Verdict::kHealthy));
}

TEST_F(ShareGroup, HasNoLagForWhatRetentionHasTaken) {
  topic.spec.retention = 10min;
  sim.Group("jobs", Shared()).StopAt(1h);
  EXPECT_THAT(sim.Run(2h), Fires(kRecordsLost, "retention"));
  EXPECT_LT(FiguresOf(sim).lag, 50 * 16 * 60);
  EXPECT_EQ(sim.report().groups.at(0).offsets_expire_at, std::nullopt);
}

class StreamsGroup : public testing::Test {
 protected:
  Simulation sim;
  SimTopic& topic = sim.Topic("orders");
  SimGroup& group = sim.Group("counts", {.commit_every = 30s, .protocol = GroupProtocol::kStreams});
};

TEST_F(StreamsGroup, WhoseMembersGoOutOfSightHasLostNone) {
  for (Duration at = 1h; at < 2h; at += 8min) {
    sim.At(at, [&] { sim.tailed = false; });
    sim.At(at + 4min, [&] { sim.tailed = true; });
  }
  EXPECT_THAT(sim.Run(3h).alerts(), IsEmpty());
  EXPECT_EQ(sim.report().groups.at(0).membership.departures, 0);
}

TEST_F(StreamsGroup, WithHiddenMembersIsNotSaidToHaveNone) {
  sim.tailed = false;
  sim.At(90min, [&] { group.stalled = true; });
  EXPECT_THAT(sim.Run(2h), FirstAlert(kGroupStopped, Within(90min, 103min)));
  EXPECT_THAT(AlertOf(sim, kGroupStopped).explanation.evidence, HasSubstr("gone or hung"));
}

TEST_F(StreamsGroup, WhoseThreadKeepsDyingIsALoop) {
  group.RestartOneEvery(3min, PodExit::kError);
  EXPECT_THAT(sim.Run(1h), Fires(kRebalanceLoop, "member_restarts"));
  EXPECT_THAT(AlertOf(sim, kRebalanceLoop).explanation.evidence, HasSubstr("stream thread"));
}

}  // namespace
}  // namespace lagwatch
