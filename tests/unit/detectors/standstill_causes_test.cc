// Why partitions stand still: each cause, beside the nearest case that has another.
#include "rules/causes/standstill.h"
#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

class StandstillCauseTest : public GroupFixture {
 protected:
  // Of the partitions that have stood for ten minutes.
  StandstillCause Why() {
    Standstill standstill = {.condition = kBad};
    for (const PartitionFacts& partition : orders.partitions) {
      if (partition.stalled_for() < 10min) continue;
      standstill.partitions.push_back(&partition);
      standstill.backlog += partition.backlog;
    }
    standstill.worst = std::ranges::max(standstill.partitions, {}, &PartitionFacts::waiting_for);
    return CauseOf(billing, orders, standstill);
  }

  // Both of its partitions. Partition 3 stopped first.
  void StallPod1() {
    Stall(2, 11min);
    Stall(3, 12min);
  }

  void HandPartition3ToPod1(Duration ago) {
    membership.history.timeline = {{.kind = TimelineEvent::Kind::kAssigned,
                                    .at = Ago(ago),
                                    .member_id = "pod-1",
                                    .partitions = Pod(1).assignment}};
  }

  // Another group with the same assignments, whose commits are billing's as they are now.
  std::vector<CommitMemory>& AddTwin(std::string_view name) {
    GroupMemory& twin = AddReader(name, "orders");
    twin.owners = memory.owners;
    return twin.topics.front().commits = progress.commits;
  }

  void Subscribe(std::size_t pod, std::string_view topic) {
    membership.members.at(pod).member.subscription = {{Name(topic)}};
  }
};

TEST_F(StandstillCauseTest, AnOwnerThatAdvancesItsOtherPartitionSinglesOutARecord) {
  Stall(3, 12min);
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
  EXPECT_EQ(Why().record, RecordEvidence::kOwnerAdvances);
}

TEST_F(StandstillCauseTest, AMemberWhoseWholeAssignmentStandsHasStalled) {
  StallPod1();
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  EXPECT_EQ(Why().record, RecordEvidence::kNone);
}

TEST_F(StandstillCauseTest, AnOwnerOfOnePartitionSinglesOutNothing) {
  SetMembers({Pod(0, {0, 1, 2}), Pod(1, {3}), Pod(2)});
  Stall(3, 12min);
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
}

TEST_F(StandstillCauseTest, SuccessiveOwnersSingleOutARecordOnceTheLastHasHadItsChance) {
  StallPod1();
  HandPartition3ToPod1(5min);
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
  EXPECT_EQ(Why().record, RecordEvidence::kSuccessiveOwners);
  HandPartition3ToPod1(30s);
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  HandPartition3ToPod1(12min);
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
}

TEST_F(StandstillCauseTest, AnotherGroupAtTheSameOffsetSinglesOutARecord) {
  StallPod1();
  std::vector<CommitMemory>& shipping = AddTwin("shipping");
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
  EXPECT_EQ(Why().record, RecordEvidence::kOtherGroups);
  ++shipping[3].offset;
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
}

TEST_F(StandstillCauseTest, AnotherGroupThatHangsAltogetherSinglesOutNothing) {
  StallPod1();
  for (CommitMemory& commit : AddTwin("shipping")) commit.still_for = CommitAt(3).still_for;
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
}

TEST_F(StandstillCauseTest, ARecordThatMostGroupsGotPastIsNotSingledOut) {
  StallPod1();
  AddTwin("fraud");
  AddTwin("search")[3].offset += 500;
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
  AddTwin("shipping")[3].offset += 500;
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
}

TEST_F(StandstillCauseTest, AHandlerHangsOnlyIfEverythingStandsStill) {
  for (std::size_t i = 0; i < 5; ++i) Stall(i, 12min);
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  Stall(5, 11min);
  EXPECT_EQ(Why().cause, Cause::kHungHandler);
}

TEST_F(StandstillCauseTest, PartitionsThatNobodyOwns) {
  StallPod1();
  SetMembers({Pod(0), Pod(2)});
  EXPECT_EQ(Why().cause, Cause::kNoOwner);
}

TEST_F(StandstillCauseTest, APartitionThatWasNeverCommittedNeedsAnOwnerFirst) {
  Stall(3, 12min);
  CommitAt(3).committed = CommitAt(3).moved = false;
  EXPECT_EQ(Why().cause, Cause::kNoCommit);
  SetMembers({Pod(0), Pod(1, {2}), Pod(2)});
  EXPECT_EQ(Why().cause, Cause::kNoOwner);
}

TEST_F(StandstillCauseTest, SubscriptionsAreMixedIfTheStallBeganAsAStrangerJoined) {
  StallPod1();
  SetMembers({Pod(0), Pod(1, {}), Pod(2)});
  Subscribe(0, "orders");
  Subscribe(1, "sms");
  EXPECT_EQ(Why().cause, Cause::kNoOwner);
  membership.members[1].joined_at = Ago(12min);
  EXPECT_EQ(Why().cause, Cause::kMixedSubscriptions);
  EXPECT_EQ(Why().stranger, &membership.members[1].member);
}

TEST_F(StandstillCauseTest, AnOwnerIsAStrangerOnlyIfItIsKnownToWantOtherTopics) {
  StallPod1();
  membership.members[1].joined_at = Ago(12min);
  Subscribe(0, "orders");
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  Subscribe(1, "orders");
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  Subscribe(1, "sms");
  EXPECT_EQ(Why().cause, Cause::kMixedSubscriptions);
}

TEST_F(StandstillCauseTest, TwoRewindsOfThePartitionAreALoopAndOneIsAReset) {
  Stall(3, 12min);
  progress.rewinds = {{.partition = 3, .confirmed = true, .count = 1}};
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
  progress.rewinds[0].count = 2;
  EXPECT_EQ(Why().cause, Cause::kRewindLoop);
  EXPECT_EQ(Why().rewind, progress.rewinds.data());
  progress.rewinds[0].partition = 0;
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
}

TEST_F(StandstillCauseTest, TheCoordinatorIsToBlameOnlyIfItRefusesCommits) {
  StallAll(12min);
  SetLayout(kOffsetsTopic, 0, {.leader = 1, .replicas = {1, 2, 3}, .isr = {1, 2}});
  EXPECT_EQ(Why().cause, Cause::kHungHandler);
  SetLayout(kOffsetsTopic, 0, {.leader = 1, .replicas = {1, 2, 3}, .isr = {1}});
  EXPECT_EQ(Why().cause, Cause::kCoordinator);
  LoseOffsetsLeader();
  EXPECT_EQ(Why().cause, Cause::kCoordinator);
}

TEST_F(StandstillCauseTest, ASlowMemberTakesItsPartitionsInTurn) {
  SetMembers({Pod(0, {0, 1, 2, 3, 4, 5})});
  Trail(0, 15min, 9000);
  for (int i = 1; i < 6; ++i) Stall(static_cast<std::size_t>(i), i * 150s);
  EXPECT_EQ(Why().cause, Cause::kSlowConsumers);
  Stall(5, 1h);
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
}

TEST_F(StandstillCauseTest, ATurnTakesACommitGapHoweverRecentTheLastCommit) {
  CommitEvery(4min);
  Trail(2, 20min, 12'000);
  Stall(3, 12min);
  EXPECT_EQ(Why().cause, Cause::kSlowConsumers);
  Stall(3, 13min);
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
}

TEST_F(StandstillCauseTest, PartitionsThatKeptUpUntilEachStoppedAreNotReadInTurn) {
  SetMembers({Pod(0, {0, 1, 2, 3, 4, 5})});
  StallAll(270s);
  Stall(5, 10min);
  EXPECT_NE(Why().cause, Cause::kSlowConsumers);
}

TEST_F(StandstillCauseTest, AnEvictionExplainsOnlyTheEvictedMembersPartitions) {
  StallPod1();
  Depart(0, Exit::kEvicted, {8min});
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  Depart(1, Exit::kEvicted, {7min});
  EXPECT_EQ(Why().cause, Cause::kPollTimeout);
  EXPECT_EQ(Why().evicted, &membership.departures.back());
}

TEST_F(StandstillCauseTest, AHungMemberMayGiveThePartitionUpBeforeItIsEvicted) {
  StallPod1();
  Depart(0, Exit::kEvicted, {3min});
  const auto handed = [&](Duration ago) {
    membership.history.timeline =
        SharedArray(std::vector{TimelineEvent{.kind = TimelineEvent::Kind::kAssigned,
                                              .at = Ago(ago),
                                              .member_id = Pod(0).id,
                                              .partitions = Pod(1).assignment}});
    return Why().cause;
  };
  EXPECT_EQ(handed(1h), Cause::kMemberStalled);
  EXPECT_EQ(handed(8min), Cause::kPollTimeout);
}

TEST_F(StandstillCauseTest, ACrashOrAnEvictionFromBeforeTheStallIsNoPollTimeout) {
  StallPod1();
  Depart(1, Exit::kEvicted, {20min});
  Depart(1, Exit::kLost, {7min});
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
}

TEST_F(StandstillCauseTest, AnEmptyGroupIsAbsentUnlessItsLastMemberWasEvicted) {
  BeAway(12min);
  EXPECT_EQ(Why().cause, Cause::kNoMembers);
  EXPECT_TRUE(Why().absent);
  Depart(1, Exit::kEvicted, {12min});
  billing.evicted = &membership.departures.back();
  EXPECT_EQ(Why().cause, Cause::kPollTimeout);
  EXPECT_EQ(Why().evicted, billing.evicted);
}

TEST_F(StandstillCauseTest, AGroupThatLeftUnderAWindowAgoIsNotAbsentYet) {
  BeAway(5min - 1s);
  StallAll(12min);
  EXPECT_EQ(Why().cause, Cause::kNoMembers);
  EXPECT_FALSE(Why().absent);
  life.idle_for = 5min;
  EXPECT_TRUE(Why().absent);
}

TEST_F(StandstillCauseTest, AGroupThatIsBackHasTwoWindowsBeforeItsHandlerIsBlamed) {
  StallAll(1h);
  life.absence = 50min;
  life.back_for = 10min - 1s;
  EXPECT_EQ(Why().cause, Cause::kNoMembers);
  EXPECT_TRUE(Why().absent);
  life.back_for = 10min;
  EXPECT_EQ(Why().cause, Cause::kHungHandler);
}

TEST_F(StandstillCauseTest, AGroupThatEvictionsEmptiedWasNeverAway) {
  StallAll(11min);
  Stall(0, 12min);
  life.absence = 6min;
  life.back_for = 10s;
  Depart(2, Exit::kEvicted, {6min});
  EXPECT_EQ(Why().cause, Cause::kPollTimeout);
  EXPECT_FALSE(Why().absent);
}

TEST_F(StandstillCauseTest, AGroupThatNeverJoinsIsJudgedByWhatStandsStill) {
  SetMembers({});
  life.self_assigned = true;
  Stall(3, 12min);
  EXPECT_EQ(Why().cause, Cause::kPoisonRecord);
  Stall(2, 12min);
  EXPECT_EQ(Why().cause, Cause::kMemberStalled);
  StallAll(12min);
  EXPECT_EQ(Why().cause, Cause::kNoOwner) << "It still commits on some other topic.";
  life.idle_for = 12min;
  EXPECT_EQ(Why().cause, Cause::kNoMembers);
}

}  // namespace
}  // namespace lagwatch
