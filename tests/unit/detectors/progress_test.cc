// Standstills, stopped groups and the user's own limits.
#include "rules/detectors/progress.h"

#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class StandstillTest : public GroupFixture {
 protected:
  Standstill Detect() { return DetectStandstill(billing, orders, settings); }
  Condition AfterWaiting(Duration time, std::optional<std::int64_t> backlog = {}) {
    Stall(3, time, backlog);
    return Detect().condition;
  }
};

TEST_F(StandstillTest, IsPendingAfterAWindowAndFiresAfterTwo) {
  EXPECT_EQ(Detect().condition, kClear);
  EXPECT_EQ(AfterWaiting(5min), kClear);
  EXPECT_EQ(AfterWaiting(5min + 1s), kSuspect);
  EXPECT_EQ(AfterWaiting(10min - 1s), kSuspect);
  EXPECT_EQ(AfterWaiting(10min), kBad);
}

TEST_F(StandstillTest, NamesItsPartitionsAndTheOneThatStoppedFirst) {
  Stall(1, 11min, 200);
  Stall(2, 1min, 40);
  Stall(4, 20min, 100);
  const Standstill standstill = Detect();
  ASSERT_THAT(IdsOf(standstill.partitions), ElementsAre(1, 4));
  EXPECT_EQ(standstill.worst->id, 4);
  EXPECT_EQ(standstill.backlog, 300);
}

TEST_F(StandstillTest, AnHourlySinkGetsAsLongAsItsRhythmExplains) {
  CommitEvery(1h);
  EXPECT_EQ(AfterWaiting(70min), kClear);
  EXPECT_EQ(AfterWaiting(billing.patience - 1s), kSuspect);
  EXPECT_EQ(AfterWaiting(billing.patience), kBad);
}

TEST_F(StandstillTest, MaxCommitGapStandsInForAnUnknownRhythm) {
  ForgetRhythm();
  EXPECT_EQ(AfterWaiting(75min - 1s), kSuspect);
  EXPECT_EQ(AfterWaiting(75min), kBad);
}

TEST_F(StandstillTest, FiresWhateverTheMembersAreDoing) {
  SetMembers({Pod(0), Pod(2)});
  Depart(2, Exit::kLeft, {6min, 3min, 10s});
  described.state = GroupState::kPreparingRebalance;
  EXPECT_EQ(AfterWaiting(10min), kBad);
}

TEST_F(StandstillTest, SparesRecordsThatAreOwedNoCommit) {
  Stall(3, 1h);
  orders.partitions[3].owed = false;
  EXPECT_EQ(Detect().condition, kClear);
}

TEST_F(StandstillTest, AJobThatIsAwayHasMaxIdle) {
  billing.expect = Expect::kIntermittent;
  const auto unattended_for = [&](Duration time) {
    Stall(3, time);
    CommitAt(3).stalled_for = 0;
    return Detect().condition;
  };
  EXPECT_EQ(unattended_for(26h - 1s), kClear);
  EXPECT_EQ(unattended_for(26h), kBad);
  policy.max_idle = 2h;
  EXPECT_EQ(unattended_for(2h - 1s), kClear);
  EXPECT_EQ(unattended_for(2h), kBad);
}

TEST_F(StandstillTest, AMissingEndOffsetIsNoRecoveryAndHidesNoOtherPartition) {
  orders.complete = false;
  EXPECT_EQ(Detect().condition, kUnknown);
  EXPECT_EQ(AfterWaiting(10min), kBad);
}

TEST_F(StandstillTest, FollowsTheWindowAndFor) {
  options.window = 2min;
  EXPECT_EQ(AfterWaiting(4min - 1s), kSuspect);
  EXPECT_EQ(AfterWaiting(4min), kBad);
  settings.wait = 30min;
  EXPECT_EQ(AfterWaiting(30min - 1s), kSuspect);
  EXPECT_EQ(AfterWaiting(30min), kBad);
}

TEST_F(StandstillTest, OneRecordIsEnoughUnlessMinLagSaysOtherwise) {
  EXPECT_EQ(AfterWaiting(10min, 1), kBad);
  settings.min_lag = 50;
  EXPECT_EQ(AfterWaiting(10min, 49), kClear);
  EXPECT_EQ(AfterWaiting(10min, 50), kBad);
}

TEST_F(StandstillTest, ATailMayBeAbortedOnceATransactionalPartitionStopsGrowing) {
  LogAt(3).transactional = true;
  Stall(3, 10min);
  EXPECT_FALSE(Detect().maybe_aborted);
  StopInput(3, 9min);
  EXPECT_TRUE(Detect().maybe_aborted);
  EXPECT_EQ(Detect().condition, kBad);
  LogAt(3).transactional = false;
  EXPECT_FALSE(Detect().maybe_aborted);
}

TEST_F(StandstillTest, ARareCommitLeavesTimeToSeeThatInputHasStopped) {
  CommitEvery(4min);
  LogAt(3).transactional = true;
  Stall(3, 10min);
  EXPECT_FALSE(Detect().maybe_aborted);
  StopInput(3, 10min);
  EXPECT_EQ(Detect().condition, kBad);
  EXPECT_TRUE(Detect().maybe_aborted);
}

TEST_F(StandstillTest, OnlyASmallBacklogOnAQuietTopicMayBeAnUnseenTransaction) {
  for (std::size_t i = 0; i < kPartitions; ++i) StopInput(i, 10min);
  Stall(3, 10min, 100);
  EXPECT_TRUE(Detect().maybe_aborted);
  Stall(3, 10min, 101);
  EXPECT_FALSE(Detect().maybe_aborted);
}

class StopTest : public GroupFixture {
 protected:
  Stop Detect() { return DetectStop(billing, settings); }
  Condition AwayFor(Duration time) {
    BeAway(time);
    return Detect().condition;
  }
};

TEST_F(StopTest, FiresAfterAWindowWithNoMember) {
  EXPECT_EQ(AwayFor(150s), kClear);
  EXPECT_EQ(AwayFor(151s), kSuspect);
  EXPECT_EQ(AwayFor(5min - 1s), kSuspect);
  EXPECT_EQ(AwayFor(5min), kBad);
  EXPECT_EQ(Detect().backlog, 18'000);
  EXPECT_THAT(Detect().topics, ElementsAre(&orders));
}

TEST_F(StopTest, AGroupWithMembersOrAnEvictedOneHasNotStopped) {
  StallAll(1h);
  EXPECT_EQ(Detect().condition, kClear);
  Depart(0, Exit::kEvicted, {10min});
  billing.evicted = &membership.departures.back();
  EXPECT_EQ(AwayFor(10min), kClear);
}

TEST_F(StopTest, TheClockStartsWhenRecordsBeginToWait) {
  SetMembers({});
  life.idle_for = 8h;
  EXPECT_EQ(Detect().condition, kClear);
  Stall(0, 1min);
  EXPECT_EQ(Detect().condition, kClear);
  Stall(0, 5min);
  EXPECT_EQ(Detect().condition, kBad);
}

TEST_F(StopTest, IsEstablishedAfterAnHourOrIfAlwaysExpected) {
  BeAway(5min);
  life.ran_for = 1h;
  EXPECT_TRUE(Detect().established);
  life.ran_for = 1h - 1s;
  EXPECT_FALSE(Detect().established);
  billing.expect = Expect::kAlways;
  EXPECT_TRUE(Detect().established);
}

TEST_F(StopTest, ANightlyJobHasMaxIdleAndIsNotPendingInItsUsualAbsence) {
  billing.expect = Expect::kIntermittent;
  life.absence = 24h;
  EXPECT_EQ(AwayFor(24h), kClear);
  EXPECT_EQ(AwayFor(26h - 1s), kSuspect);
  EXPECT_EQ(AwayFor(26h), kBad);
  policy.max_idle = 50h;
  EXPECT_EQ(AwayFor(50h - 1s), kSuspect);
  EXPECT_EQ(AwayFor(50h), kBad);
}

TEST_F(StopTest, AGroupThatNeverJoinsGetsAsLongAsItsRhythmExplains) {
  life.self_assigned = true;
  CommitEvery(10min);
  EXPECT_EQ(AwayFor(10min), kClear);
  EXPECT_EQ(AwayFor(billing.patience - 1s), kSuspect);
  EXPECT_EQ(AwayFor(billing.patience), kBad);
}

TEST_F(StopTest, FollowsForAndMinLag) {
  settings.wait = 10min;
  EXPECT_EQ(AwayFor(10min - 1s), kSuspect);
  EXPECT_EQ(AwayFor(10min), kBad);
  settings.min_lag = 36'000;
  EXPECT_EQ(Detect().condition, kBad);
  settings.min_lag = 36'001;
  EXPECT_EQ(Detect().condition, kClear);
}

TEST_F(StopTest, AnIgnoredOrAbandonedTopicDoesNotCount) {
  orders.policy = std::make_shared<Policy>(Policy{.expect = Expect::kIgnore});
  EXPECT_EQ(AwayFor(1h), kClear);
  orders.policy = billing.policy;
  progress.abandoned = true;
  EXPECT_EQ(Detect().condition, kClear);
  EXPECT_THAT(Detect().topics, IsEmpty());
}

TEST_F(StopTest, AMissingEndOffsetIsNoRecoveryAndHidesNoOtherPartition) {
  SetMembers({});
  life.idle_for = 1h;
  orders.complete = false;
  EXPECT_EQ(Detect().condition, kUnknown);
  EXPECT_EQ(AwayFor(1h), kBad);
}

class OverLimitTest : public GroupFixture {
 protected:
  OverLimit Detect() { return DetectOverLimit(billing, orders, settings); }
};

TEST_F(OverLimitTest, IsOffUntilALimitIsSet) {
  Trail(0, 24h, 1'000'000);
  EXPECT_EQ(Detect().condition, kClear);
}

TEST_F(OverLimitTest, MaxLagIsOverTheWholeTopic) {
  settings.max_lag = 1000;
  Trail(0, 1min, 500);
  Trail(1, 1min, 500);
  EXPECT_EQ(Detect().condition, kClear);
  Trail(2, 1s, 1);
  EXPECT_EQ(Detect().condition, kBad);
  EXPECT_FALSE(Detect().too_old);
  EXPECT_EQ(Detect().wait, 5min);
  settings.wait = 1min;
  EXPECT_EQ(Detect().wait, 1min);
}

TEST_F(OverLimitTest, MaxDelayIsTheAgeOfTheOldestRecord) {
  settings.max_delay = 2min;
  Trail(0, 2min, 1);
  EXPECT_EQ(Detect().condition, kClear);
  Trail(0, 2min + 1s, 1);
  EXPECT_EQ(Detect().condition, kBad);
  EXPECT_TRUE(Detect().too_old);
}

TEST_F(OverLimitTest, ALowerBoundCanOnlyProveThatItIsOver) {
  settings.max_delay = 2min;
  orders.age.reset();
  EXPECT_EQ(Detect().condition, kUnknown);
  orders.age = {.value = 1min, .lower_bound = true};
  EXPECT_EQ(Detect().condition, kUnknown);
  orders.age->value = 3min;
  EXPECT_EQ(Detect().condition, kBad);
}

TEST_F(OverLimitTest, APartOfTheBacklogCanOnlyProveThatItIsOver) {
  settings.max_lag = 1000;
  orders.complete = false;
  EXPECT_EQ(Detect().condition, kUnknown);
  Trail(0, 1min, 1001);
  EXPECT_EQ(Detect().condition, kBad);
}

}  // namespace
}  // namespace lagwatch
