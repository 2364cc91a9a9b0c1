// What happened while lagwatch could not see, and subjects that went meanwhile.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

void HideEnds(Snapshot& snapshot) {
  for (Topic& topic : snapshot.topics) topic.offsets = {};
}

// As when one broker of several does not answer.
void HideOneEnd(Snapshot& snapshot) {
  for (Topic& topic : snapshot.topics) {
    std::vector<PartitionOffsets> offsets = topic.offsets.Copy();
    offsets.front() = {};
    topic.offsets = SharedArray(std::move(offsets));
  }
}

void HideGroups(Snapshot& snapshot) {
  snapshot.groups.clear();
  snapshot.groups_complete = false;
}

void HideKafka(Snapshot& snapshot) { snapshot = {.at = snapshot.at}; }

void ExpectNoSkipOrLoss(const Simulation& sim) {
  EXPECT_EQ(FiguresOf(sim).skipped_records, 0);
  EXPECT_EQ(FiguresOf(sim).lost_records, 0);
}

TEST(Absence, RetentionThatFollowedAReadingGroupIsNoLoss) {
  for (const auto hide : {HideKafka, HideGroups, HideEnds}) {
    Simulation sim;
    sim.Topic("orders", {.retention = 10min});
    sim.Group("billing");
    sim.Run(20min).tamper = hide;
    sim.Run(40min).tamper = nullptr;
    sim.LagwatchDownAt(70min, 1h);
    ExpectNoSkipOrLoss(sim.Run(90min));
  }
}

TEST(Absence, AnEmptyGroupThatRanMeanwhileSkippedNothing) {
  for (const Duration ends_late : {0s, 40s}) {
    Simulation sim;
    sim.Topic("orders");
    sim.Group("billing").StopAt(10min).StartAt(20min).StopAt(30min);
    sim.LagwatchDownAt(13min, 18min).Run(31min - 1s).tamper = HideEnds;
    sim.Run(ends_late).tamper = nullptr;
    ExpectNoSkipOrLoss(sim.Run(2min));
  }
}

// Producers hold records through an outage, and send them all as it ends.
TEST(Absence, CatchingUpAtOnceAfterAnOutageIsNoSkip) {
  for (const bool sessions_expire : {false, true}) {
    for (Duration start = 20min; start < 20min + 30s; start += 3s) {
      SCOPED_TRACE(testing::Message() << start << " " << sessions_expire);
      Simulation sim;
      SimTopic& topic = sim.Topic("orders");
      SimGroup& group = sim.Group("billing", {.speed = 1e6, .commit_every = 15s});
      // One partition's backlog says nothing about the speed on the others.
      group.PoisonAt(5min);
      sim.KafkaDownAt(start, 20min, sessions_expire).Run(start + 1min);
      while (sim.kafka() != KafkaState::kUp) sim.Run(1s);
      for (SimPartition& partition : topic.partitions) partition.Append(20'000, sim.now());
      // The consumers take longer to reconnect than the producers.
      group.spec.speed = 1;
      sim.Run(8s);
      group.spec.speed = 1e6;
      ExpectNoSkipOrLoss(sim.Run(2min));
    }
  }
}

// Its last step before the broker died is first seen after the producers' burst.
TEST(Absence, CatchingUpAfterItsCoordinatorWasAwayIsNoSkip) {
  for (Duration later = 1s; later < 20s; later += 2s) {
    SCOPED_TRACE(later.count());
    Simulation sim;
    SimTopic& topic = sim.Topic("orders");
    SimGroup& group = sim.Group("billing", {.speed = 1e6});
    sim.Run(20min).tamper = HideGroups;
    sim.Run(10s);
    group.stalled = true;
    topic.BurstAt(22min, 20'000);
    sim.Run(3min).tamper = nullptr;
    sim.Run(later);
    group.stalled = false;
    group.Rebalance();
    ExpectNoSkipOrLoss(sim.Run(2min));
  }
}

TEST(Absence, ACommitThatIsNowBeforeTheLogStartShows) {
  Simulation sim;
  sim.Topic("orders", {.retention = 10min});
  sim.Group("billing").StopAt(21min);
  sim.LagwatchDownAt(20min, 1h).Run(82min);
  EXPECT_GT(FiguresOf(sim).lost_records, 0);
  EXPECT_EQ(PartitionOf(sim, 0).problem, PartitionProblem::kRecordsLost);
}

TEST(Absence, AnOutageIsNoLatenessBeforeAStandstill) {
  for (const Duration poisoned : {20min - 30s, 20min - 3s, 31min + 0s}) {
    Simulation sim;
    sim.Topic("orders");
    sim.Group("billing").PoisonAt(poisoned);
    sim.KafkaDownAt(20min, 10min, false).Run(1h);
    EXPECT_THAT(sim.pages(),
                ElementsAre("LagwatchBlind:unreachable", "KafkaPartitionStuck:member_stalled"))
        << testing::PrintToString(sim);
  }
}

class HoleTest : public testing::TestWithParam<std::tuple<void (*)(Snapshot&), Duration>> {
 protected:
  static constexpr Duration kStart = 20min;
  static Duration Length() { return std::get<Duration>(GetParam()); }

  // What has fired about the group, by the time that any guarantee is due after the hole.
  static std::vector<std::string> PagesOf(Simulation& sim) {
    sim.Run(kStart).tamper = std::get<0>(GetParam());
    sim.Run(Length()).tamper = nullptr;
    std::vector<std::string> pages = sim.Run(15min).pages();
    std::erase_if(pages, [](const std::string& page) { return page.starts_with("LagwatchBlind"); });
    return pages;
  }
};

TEST_P(HoleTest, AStandstillIsNoDecline) {
  for (const Duration hung : {kStart - 2min, kStart - 3s, kStart + 1min, kStart + Length() - 30s}) {
    Simulation sim;
    sim.Topic("orders", {.partitions = 3});
    sim.Group("billing", {.members = 1}).StallAt(hung, 0);
    EXPECT_THAT(PagesOf(sim), ElementsAre("KafkaPartitionStuck:hung_handler")) << hung;
  }
}

TEST_P(HoleTest, ADeclineIsStillOne) {
  for (const Duration slowed : {kStart - 4min, kStart + 1min}) {
    Simulation sim;
    sim.Topic("orders", {.partitions = 3, .records_per_second = 50});
    sim.Group("billing").SpeedAt(slowed, 8);
    EXPECT_THAT(PagesOf(sim), ElementsAre(StartsWith("KafkaLagGrowing"))) << slowed;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Absence, HoleTest,
    testing::Combine(testing::Values(HideKafka, HideGroups, HideEnds, HideOneEnd),
                     testing::Values(2min, 4min, 6min, 7min, 8min, 9min, 20min)));

class StuckTest : public testing::Test {
 protected:
  StuckTest() {
    sim.Topic("orders");
    billing = &sim.Group("billing").PoisonAt(5min);
    sim.Run(20min);
  }

  // Until just before the first poll.
  void BeAway(Duration time) {
    sim.watching = false;
    sim.Run(time).watching = true;
  }
  bool Unconfirmed(AlertKind kind = kPartitionStuck) const {
    return AlertOf(sim, kind).unconfirmed;
  }

  Simulation sim;
  SimGroup* billing;
};

TEST_F(StuckTest, ANewClusterResolvesTheOldOnesAlerts) {
  sim.tamper = HideKafka;
  sim.Run(10min).tamper = [](Snapshot& snapshot) { snapshot.cluster_id = "new"; };
  ASSERT_EQ(sim.firing().size(), 2);
  EXPECT_EQ(sim.Run(10s).resolved().size(), 2);
  EXPECT_EQ(AlertOf(sim, kPartitionStuck).resolved_at, sim.report().at);
  EXPECT_THAT(sim.firing(), IsEmpty());
}

TEST_F(StuckTest, AMissingGroupIsAskedForAndResolvesOnceItIsKnownGone) {
  sim.step = 10s;
  sim.tamper = HideGroups;
  EXPECT_THAT(sim.Run(25h), Fires(kPartitionStuck, "member_stalled"));
  EXPECT_THAT(sim.report().wanted.missing_groups, ElementsAre(Name("billing")));
  sim.tamper = [](Snapshot& snapshot) {
    HideGroups(snapshot);
    snapshot.gone_groups = {Name("billing")};
  };
  EXPECT_EQ(sim.Run(10s).resolved().size(), 1);
  EXPECT_THAT(sim.state.groups, IsEmpty());
  EXPECT_THAT(sim.report().wanted.missing_groups, IsEmpty());
}

TEST_F(StuckTest, AMissingGroupWithNoAlertIsForgottenAfterADayButNotForAStop) {
  billing->RecoverAt(21min);
  sim.Run(20min).step = 10s;
  const RuleState before = sim.state;
  sim.tamper = HideGroups;
  EXPECT_EQ(sim.Run(23h).state.groups.size(), 1);
  EXPECT_THAT(sim.Run(2h).state.groups, IsEmpty());
  sim.state = before;
  EXPECT_EQ(sim.Run(11h).state.groups.size(), 1);
  EXPECT_THAT(sim.Run(2h).state.groups, IsEmpty());
}

TEST_F(StuckTest, AShortStopLeavesAnAlertConfirmed) {
  BeAway(25min);
  sim.Run(10s);
  EXPECT_FALSE(Unconfirmed());
}

TEST_F(StuckTest, AfterALongStopItTakesTwoReadingsToConfirmAnAlert) {
  const auto fired_at = AlertOf(sim, kPartitionStuck).fired_at;
  BeAway(30min);
  for (const auto hide : {HideKafka, HideEnds, HideGroups}) {
    sim.tamper = hide;
    sim.Run(3min);
    EXPECT_TRUE(Unconfirmed());
  }
  sim.tamper = nullptr;
  sim.Run(10s);
  EXPECT_TRUE(Unconfirmed());
  sim.Run(10s);
  EXPECT_FALSE(Unconfirmed());
  EXPECT_EQ(AlertOf(sim, kPartitionStuck).fired_at, fired_at);
}

TEST_F(StuckTest, AnAlertWhoseCauseWentMeanwhileIsNeverConfirmed) {
  billing->RecoverAt(25min);
  BeAway(1h);
  ASSERT_EQ(sim.Run(5min).resolved().size(), 1);
  EXPECT_TRUE(sim.resolved()[0].unconfirmed);
}

TEST_F(StuckTest, TheClustersAlertsWaitForTheirOwnSubjects) {
  const auto offline = [](Snapshot& snapshot) {
    std::vector<PartitionLayout> layout = snapshot.topics[0].layout.Copy();
    layout[2].leader.reset();
    snapshot.topics[0].layout = SharedArray(layout);
  };
  sim.tamper = offline;
  sim.Run(10min).tamper = HideKafka;
  sim.Run(10min);
  BeAway(1h);
  sim.Run(4min);
  EXPECT_TRUE(Unconfirmed(kBlind));
  sim.Run(2min).tamper = offline;
  EXPECT_FALSE(Unconfirmed(kBlind));
  sim.Run(10s);
  EXPECT_TRUE(Unconfirmed(kPartitionOffline));
  sim.Run(10s);
  EXPECT_FALSE(Unconfirmed(kPartitionOffline));
}

}  // namespace
}  // namespace lagwatch
