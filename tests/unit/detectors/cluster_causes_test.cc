// Why groups keep rebalancing, dead letters pile up or replicas lag: each cause, beside the nearest
// case that has another.
#include "rules/causes/cluster.h"
#include "rules/causes/rebalances.h"
#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class LoopCauseTest : public GroupFixture {
 protected:
  // Of a loop that every departure is a part of.
  Cause Why() {
    Loop loop = {.condition = kBad, .times = membership.idle_generations};
    for (const Departure& gone : membership.departures) {
      loop.times.push_back(gone.at);
      loop.failures.push_back(&gone);
    }
    if (orders.partitions[3].standing) {
      loop.topic = &orders;
      loop.partition = &orders.partitions[3];
    }
    return CauseOf(billing, loop);
  }

  Cause WhyAfterThree(Exit exit) {
    membership.departures.clear();
    Depart(1, exit, {13min, 7min, 1min});
    return Why();
  }
};

TEST_F(LoopCauseTest, NobodyComesOrGoes) {
  membership.idle_generations = {Ago(5min), Ago(4min), Ago(3min), Ago(2min), Ago(1min)};
  EXPECT_EQ(Why(), Cause::kSameMembers);
}

TEST_F(LoopCauseTest, AMemberMayRejoinInOrderToGoBack) {
  membership.idle_generations = {Ago(5min), Ago(4min), Ago(3min), Ago(2min), Ago(1min)};
  Stall(3, 6min);
  EXPECT_EQ(Why(), Cause::kSameMembers);
  progress.rewinds = {{.partition = 3, .confirmed = true, .count = 4}};
  EXPECT_EQ(Why(), Cause::kRewindLoop);
}

TEST_F(LoopCauseTest, TheSilenceBeforeEachDepartureTellsHowItWent) {
  EXPECT_EQ(WhyAfterThree(Exit::kLeft), Cause::kMemberRestarts);
  EXPECT_EQ(WhyAfterThree(Exit::kLost), Cause::kSessionTimeout);
  EXPECT_EQ(WhyAfterThree(Exit::kEvicted), Cause::kPollTimeout);
}

TEST_F(LoopCauseTest, OnAnIdleTopicEveryLoopLooksLikeRestarts) {
  ASSERT_EQ(WhyAfterThree(Exit::kLost), Cause::kSessionTimeout);
  for (Departure& gone : membership.departures) gone.silence.reset();
  EXPECT_EQ(Why(), Cause::kMemberRestarts);
}

TEST_F(LoopCauseTest, AStayOfAPollIntervalWithNoCommitIsAPollTimeoutWhateverTheRhythm) {
  CommitEvery(1h);
  WhyAfterThree(Exit::kEvicted);
  for (Departure& gone : membership.departures) gone.stay = 5min;
  EXPECT_EQ(Why(), Cause::kMemberRestarts);
  for (Departure& gone : membership.departures) gone.fruitless = true;
  EXPECT_EQ(Why(), Cause::kPollTimeout);
}

TEST_F(LoopCauseTest, MostDeparturesDecideAndATieGoesToTheEviction) {
  Depart(1, Exit::kEvicted, {13min});
  Depart(1, Exit::kLost, {10min, 7min});
  EXPECT_EQ(Why(), Cause::kSessionTimeout);
  Depart(1, Exit::kEvicted, {1min});
  EXPECT_EQ(Why(), Cause::kPollTimeout);
}

TEST_F(LoopCauseTest, AStaticMemberThatIsTakenOverWithNoSilenceHasADuplicate) {
  EXPECT_EQ(WhyAfterThree(Exit::kFenced), Cause::kDuplicateInstanceId);
  for (Departure& gone : membership.departures) gone.silence = 30s;
  EXPECT_EQ(Why(), Cause::kMemberRestarts);
}

TEST_F(LoopCauseTest, KafkaStreamsRestartsWithoutAGoodbye) {
  membership.assignor = "stream";
  EXPECT_EQ(WhyAfterThree(Exit::kLost), Cause::kMemberRestarts);
}

TEST_F(LoopCauseTest, TheCoordinatorIsToBlameIfItsTroubleExplainsTwoThirds) {
  membership.coordinator_troubles = {Ago(25min), Ago(14min)};
  EXPECT_EQ(WhyAfterThree(Exit::kLost), Cause::kSessionTimeout);
  membership.coordinator_troubles = {Ago(14min), Ago(8min)};
  EXPECT_EQ(WhyAfterThree(Exit::kLost), Cause::kCoordinator);
}

TEST_F(LoopCauseTest, ACoordinatorMakesNobodyLeaveOrStopPolling) {
  membership.coordinator_troubles = {Ago(14min), Ago(8min), Ago(2min)};
  EXPECT_EQ(WhyAfterThree(Exit::kLeft), Cause::kMemberRestarts);
  EXPECT_EQ(WhyAfterThree(Exit::kEvicted), Cause::kPollTimeout);
}

TEST_F(LoopCauseTest, ACoordinatorThatDoesNotAnswerHidesTheSilence) {
  membership.coordinator_troubles = {Ago(13min), Ago(7min), Ago(1min)};
  EXPECT_EQ(WhyAfterThree(Exit::kLeft), Cause::kCoordinator);
}

TEST_F(LoopCauseTest, ACoordinatorThatIsBackDropsAMemberASessionAfterItsProcessHasRejoined) {
  const auto why = [&](Duration session, Duration rejoined_after, bool overlapped) {
    const Duration late = rejoined_after + session;
    membership.coordinator_troubles = {Ago(13min + late), Ago(7min + late), Ago(1min + late)};
    WhyAfterThree(Exit::kLeft);
    for (Departure& gone : membership.departures) {
      gone.member.session_timeout = session;
      gone.overlapped = overlapped;
    }
    return Why();
  };
  for (const Duration session : {45s, 90s}) {
    EXPECT_EQ(why(session, 20s, true), Cause::kCoordinator);
    EXPECT_EQ(why(session, 20s, false), Cause::kMemberRestarts);
    EXPECT_EQ(why(session, 1min, true), Cause::kMemberRestarts);
  }
}

TEST_F(LoopCauseTest, AMemberThatFailsOnOnePartitionAndNotItsOtherHasABadRecord) {
  Stall(3, 14min);
  EXPECT_EQ(WhyAfterThree(Exit::kLeft), Cause::kPoisonRecord);
  EXPECT_EQ(WhyAfterThree(Exit::kLost), Cause::kPoisonRecord);
  EXPECT_EQ(WhyAfterThree(Exit::kEvicted), Cause::kPollTimeout);
  Stall(2, 14min);
  EXPECT_EQ(WhyAfterThree(Exit::kLeft), Cause::kMemberRestarts);
}

using EndlessRebalanceCauseTest = GroupFixture;

TEST_F(EndlessRebalanceCauseTest, AMemberIsBusyUnlessTheCoordinatorCannotWrite) {
  EXPECT_EQ(CauseOfEndlessRebalance(billing).cause, Cause::kBusyMember);
  EXPECT_THAT(CauseOfEndlessRebalance(billing).holding, IsEmpty());
  LoseOffsetsLeader();
  EXPECT_EQ(CauseOfEndlessRebalance(billing).cause, Cause::kCoordinator);
  described.offsets_partition.reset();
  EXPECT_EQ(CauseOfEndlessRebalance(billing).cause, Cause::kBusyMember);
}

TEST_F(EndlessRebalanceCauseTest, NamesTheMembersThatKeepWhatTheyShouldGiveUp) {
  std::vector<Member> members = {Pod(0), Pod(1), Pod(2)};
  members[0].target = Pod(0, {0, 1, 3, 4, 5}).assignment;
  members[1].target = Pod(1, {2}).assignment;
  members[2].target = Pod(2, {}).assignment;
  SetMembers(members);
  EXPECT_THAT(CauseOfEndlessRebalance(billing).holding,
              ElementsAre(&described.members[1], &described.members[2]));
}

TEST(StormCauseTest, BlamesACoordinatorOnlyIfItStandsOutFromOthers) {
  EXPECT_EQ(CauseOf(Storm{.brokers = {2}, .coordinators = 3}), Cause::kCoordinator);
  EXPECT_EQ(CauseOf(Storm{.brokers = {1, 2}, .coordinators = 3}), Cause::kUnknown);
  EXPECT_EQ(CauseOf(Storm{.brokers = {2}, .coordinators = 1}), Cause::kUnknown);
}

// The topic emails has received 1,000 records in the last two windows.
class DeadLettersCauseTest : public ClusterFixture {
 protected:
  DeadLettersCauseTest() { Write(AddTopic("emails").partitions[0], 6000, 1h, 0s); }

  DeadLettersCause Why(std::string_view topic, std::int64_t records) {
    TopicReaders readers(state);
    return CauseOf(cycle, {.name = Name(topic)}, {.condition = kBad, .records = records}, readers);
  }
};

TEST_F(DeadLettersCauseTest, AQuarterOfTheSourcesInputIsADiversion) {
  EXPECT_EQ(Why("emails-dlt", 249).cause, Cause::kDeadLetters);
  EXPECT_EQ(Why("emails-dlt", 250).cause, Cause::kDiverted);
  EXPECT_EQ(Why("emails-dlt", 250).source_records, 1000);
}

TEST_F(DeadLettersCauseTest, TheSourceIsTheLongestTopicNameInIt) {
  AddTopic("emails-eu");
  for (const std::string_view name : {"emails-dlt", "emails.billing.DLQ", "dlq.emails"}) {
    EXPECT_EQ(Why(name, 250).source, &LogOf("emails")) << name;
  }
  EXPECT_EQ(Why("emails-eu-dlt", 250).source, &LogOf("emails-eu"));
}

TEST_F(DeadLettersCauseTest, NothingIsDivertedFromAnUnknownOrIdleSource) {
  EXPECT_EQ(Why("sms-dlt", 1000).cause, Cause::kDeadLetters);
  EXPECT_EQ(Why("sms-dlt", 1000).source, nullptr);
  AddTopic("sms");
  EXPECT_EQ(Why("sms-dlt", 1000).cause, Cause::kDeadLetters);
}

TEST_F(DeadLettersCauseTest, NamesTheLiveGroupsThatStillReadTheSource) {
  AddReader("archive", "emails");
  AddReader("dormant", "emails").life.alive = false;
  AddReader("mailer", "emails");
  AddReader("moved-off", "emails").topics[0].abandoned = true;
  AddReader("old-pod", "emails").life.superseded = true;
  AddReader("texter", "sms");
  EXPECT_THAT(Why("emails-dlt", 250).readers, ElementsAre(Name("archive"), Name("mailer")));
}

using UnderReplicatedCauseTest = ClusterFixture;

TEST_F(UnderReplicatedCauseTest, AFollowerIsSlowWhileItIsInTheClusterAndDownOnceItIsNot) {
  const SickReplicas sick = {.brokers = {2, 3}};
  EXPECT_EQ(CauseOfUnderReplicated(cycle, sick).cause, Cause::kSlowFollower);
  EXPECT_THAT(CauseOfUnderReplicated(cycle, sick).down, IsEmpty());
  snapshot.brokers.pop_back();
  EXPECT_EQ(CauseOfUnderReplicated(cycle, sick).cause, Cause::kBrokerDown);
  EXPECT_THAT(CauseOfUnderReplicated(cycle, sick).down, ElementsAre(3));
}

TEST_F(UnderReplicatedCauseTest, TheLastReplicaMattersMoreThanWhoIsDown) {
  snapshot.brokers.pop_back();
  const SickReplicas sick = {.brokers = {2, 3}, .last_replica = true};
  EXPECT_EQ(CauseOfUnderReplicated(cycle, sick).cause, Cause::kLastReplica);
  EXPECT_THAT(CauseOfUnderReplicated(cycle, sick).down, ElementsAre(3));
}

}  // namespace
}  // namespace lagwatch
