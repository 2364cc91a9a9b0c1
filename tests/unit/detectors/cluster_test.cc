// Replicas that are out of sync, partitions with no leader, and lagwatch's own sight.
#include "rules/detectors/cluster.h"

#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;

class ReplicasTest : public ClusterFixture {
 protected:
  ReplicasTest() {
    AddTopic("orders", 3);
    AddTopic("refunds", 3);
  }

  PartitionMemory& InSync(std::string_view topic, std::size_t partition,
                          std::vector<BrokerId> isr) {
    return SetLayout(topic, partition, {.leader = 1, .replicas = {1, 2, 3}, .isr = std::move(isr)});
  }
};

class UnderReplicatedTest : public ReplicasTest {
 protected:
  SickReplicas Detect() { return DetectUnderReplicated(cycle, settings); }
  Condition OutOfSyncFor(Duration time) {
    InSync("orders", 0, {1, 2});
    state.brokers = {{.id = 3, .out_of_sync_for = time}};
    return Detect().condition;
  }
};

TEST_F(UnderReplicatedTest, ARestartingBrokerGetsThreeWindowsOrFor) {
  EXPECT_EQ(Detect().condition, kClear);
  EXPECT_EQ(OutOfSyncFor(15min - 1s), kSuspect);
  EXPECT_EQ(OutOfSyncFor(15min), kBad);
  settings.wait = 1min;
  EXPECT_EQ(OutOfSyncFor(59s), kSuspect);
  EXPECT_EQ(OutOfSyncFor(1min), kBad);
}

TEST_F(UnderReplicatedTest, CountsEachPartitionOnce) {
  InSync("orders", 0, {1});
  InSync("orders", 2, {1, 2});
  InSync("refunds", 1, {1, 2});
  state.brokers = {{.id = 2, .out_of_sync_for = 1min}, {.id = 3, .out_of_sync_for = 20min}};
  const SickReplicas sick = Detect();
  EXPECT_EQ(sick.partitions, 3);
  EXPECT_EQ(sick.longest, 20min);
  EXPECT_THAT(NamesOf(sick.topics), ElementsAre("orders", "refunds"));
  EXPECT_THAT(sick.brokers, ElementsAre(2, 3));
}

TEST_F(UnderReplicatedTest, AReplicaThatAReassignmentFillsDoesNotCount) {
  OutOfSyncFor(20min);
  InSync("refunds", 1, {1, 2}).joining = {3};
  EXPECT_EQ(Detect().partitions, 1);
  EXPECT_THAT(NamesOf(Detect().topics), ElementsAre("orders"));
}

TEST_F(UnderReplicatedTest, ASingleCopyIsTheLastReplicaOnlyIfItTakesWrites) {
  TopicNamed("orders").config->min_insync_replicas = 1;
  OutOfSyncFor(20min);
  InSync("refunds", 0, {1});
  EXPECT_FALSE(Detect().last_replica);
  InSync("orders", 0, {1});
  EXPECT_TRUE(Detect().last_replica);
}

TEST_F(UnderReplicatedTest, IsUnknownWithoutMetadata) {
  snapshot.metadata_at.reset();
  EXPECT_EQ(Detect().condition, kUnknown);
  EXPECT_EQ(OutOfSyncFor(20min), kUnknown);
}

class UnderMinIsrTest : public ReplicasTest {
 protected:
  SickReplicas Detect() { return DetectUnderMinIsr(cycle, settings); }
  Condition OneCopyFor(Duration time) {
    InSync("orders", 1, {1}).under_min_isr_for = time;
    return Detect().condition;
  }
};

TEST_F(UnderMinIsrTest, FiresAfterAWindowOrFor) {
  EXPECT_EQ(OneCopyFor(5min - 1s), kSuspect);
  EXPECT_EQ(OneCopyFor(5min), kBad);
  EXPECT_THAT(NamesOf(Detect().topics), ElementsAre("orders"));
  EXPECT_THAT(Detect().brokers, ElementsAre(2, 3));
  settings.wait = 1min;
  EXPECT_EQ(OneCopyFor(59s), kSuspect);
  EXPECT_EQ(OneCopyFor(1min), kBad);
}

TEST_F(UnderMinIsrTest, TheMinimumItselfIsEnough) {
  InSync("orders", 1, {1, 2});
  EXPECT_EQ(Detect().condition, kClear);
}

TEST_F(UnderMinIsrTest, KafkaCapsTheMinimumAtTheReplicaCount) {
  SetLayout("orders", 1, {.leader = 1, .replicas = {1}, .isr = {1}});
  EXPECT_EQ(Detect().condition, kClear);
}

TEST_F(UnderMinIsrTest, WithoutItsConfigOnlyAFullySyncedTopicIsClear) {
  TopicNamed("orders").config.reset();
  EXPECT_EQ(Detect().condition, kClear);
  EXPECT_EQ(OneCopyFor(1h), kUnknown);
}

TEST_F(UnderMinIsrTest, IsUnknownWithoutMetadata) {
  snapshot.metadata_at.reset();
  EXPECT_EQ(OneCopyFor(1h), kUnknown);
}

class OfflineTest : public ReplicasTest {
 protected:
  SickReplicas Detect() { return DetectOffline(cycle, settings); }
  Condition LeaderlessFor(Duration time) {
    SetLayout("refunds", 2, {.replicas = {3, 2}, .isr = {3}}).offline_for = time;
    return Detect().condition;
  }
};

TEST_F(OfflineTest, FiresAfterAWindowOrFor) {
  EXPECT_EQ(LeaderlessFor(5min - 1s), kSuspect);
  EXPECT_EQ(LeaderlessFor(5min), kBad);
  settings.wait = 1min;
  EXPECT_EQ(LeaderlessFor(59s), kSuspect);
  EXPECT_EQ(LeaderlessFor(1min), kBad);
}

TEST_F(OfflineTest, NamesEveryReplicaOfALeaderlessPartitionAndNoOther) {
  InSync("orders", 0, {1});
  EXPECT_EQ(Detect().condition, kClear);
  LeaderlessFor(7min);
  const SickReplicas sick = Detect();
  EXPECT_EQ(sick.partitions, 1);
  EXPECT_EQ(sick.longest, 7min);
  EXPECT_THAT(NamesOf(sick.topics), ElementsAre("refunds"));
  EXPECT_THAT(sick.brokers, ElementsAre(2, 3));
}

TEST_F(OfflineTest, IsUnknownWithoutMetadata) {
  snapshot.metadata_at.reset();
  EXPECT_EQ(LeaderlessFor(1h), kUnknown);
}

class BlindnessTest : public ClusterFixture {
 protected:
  Blindness Detect() { return DetectBlindness(cycle, settings); }
};

TEST_F(BlindnessTest, NoMetadataFiresAfterAWindowEvenWithNoKnownReason) {
  EXPECT_EQ(Detect().condition, kClear);
  snapshot.metadata_at.reset();
  const Blindness blindness = Detect();
  EXPECT_EQ(blindness.condition, kBad);
  EXPECT_EQ(blindness.wait, 5min);
  EXPECT_TRUE(blindness.wholly);
  EXPECT_EQ(blindness.spot, nullptr);
}

TEST_F(BlindnessTest, APartOfTheClusterGetsThreeWindowsIfTroubleCouldHideThere) {
  snapshot.blind_spots.push_back({.reason = "denied", .feature = "topic_config"});
  EXPECT_EQ(Detect().condition, kClear);
  snapshot.blind_spots.push_back({.reason = "unreachable", .feature = "groups", .blinding = true});
  const Blindness blindness = Detect();
  EXPECT_EQ(blindness.condition, kBad);
  EXPECT_EQ(blindness.wait, 15min);
  EXPECT_FALSE(blindness.wholly);
  EXPECT_EQ(blindness.spot, &snapshot.blind_spots.back());
}

TEST_F(BlindnessTest, ForHoldsForTheWholeAndForAPart) {
  settings.wait = 2min;
  snapshot.blind_spots.push_back({.blinding = true});
  EXPECT_EQ(Detect().wait, 2min);
  snapshot.metadata_at.reset();
  EXPECT_EQ(Detect().wait, 2min);
}

}  // namespace
}  // namespace lagwatch
