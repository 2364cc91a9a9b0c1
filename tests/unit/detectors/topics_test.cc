// Open transactions, dead letters and topics that fall silent.
#include "rules/detectors/topics.h"

#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;

class OpenTransactionTest : public ClusterFixture {
 protected:
  OpenTransaction Detect() { return DetectOpenTransaction(cycle, payments, settings); }
  Condition HeldFor(Duration time, std::size_t partition = 0) {
    PartitionMemory& log = payments.partitions.at(partition);
    log.held_at = 500;
    log.held_for = time;
    return Detect().condition;
  }

  TopicMemory& payments = AddTopic("payments", 4);
};

TEST_F(OpenTransactionTest, HangsAfterTwoWindowsAndAQuarter) {
  EXPECT_EQ(HeldFor(5min), kClear);
  EXPECT_EQ(HeldFor(6min), kSuspect);
  EXPECT_EQ(HeldFor(11min + 14s), kSuspect);
  EXPECT_EQ(HeldFor(11min + 15s), kBad);
}

TEST_F(OpenTransactionTest, NamesItsPartitionsAndTheOldest) {
  HeldFor(12min, 0);
  HeldFor(10s, 1);
  HeldFor(40min, 3);
  EXPECT_THAT(Detect().partitions, ElementsAre(0, 3));
  EXPECT_EQ(Detect().worst, &payments.partitions[3]);
}

TEST_F(OpenTransactionTest, ATenMinuteCheckpointIsNotEvenPending) {
  payments.partitions[0].last_hold = 10min;
  EXPECT_EQ(HeldFor(12min + 29s), kClear);
  EXPECT_EQ(HeldFor(12min + 30s), kBad);
}

TEST_F(OpenTransactionTest, NoHabitExcusesMoreThanThreeWindows) {
  payments.partitions[0].last_hold = 2h;
  EXPECT_EQ(HeldFor(15min - 1s), kClear);
  EXPECT_EQ(HeldFor(15min), kBad);
}

TEST_F(OpenTransactionTest, APartitionWithNoKnownStableOffsetIsNotHeld) {
  payments.partitions[0].transactional = true;
  EXPECT_EQ(Detect().condition, kClear);
  EXPECT_EQ(Detect().worst, nullptr);
}

TEST_F(OpenTransactionTest, HoldsWhileOffsetsAreMissing) {
  payments.partitions[0].fresh = false;
  EXPECT_EQ(HeldFor(20min), kBad);
}

TEST_F(OpenTransactionTest, ForOverrulesTheHabit) {
  payments.partitions[0].last_hold = 10min;
  settings.wait = 2min;
  EXPECT_EQ(HeldFor(2min - 1s), kClear);
  EXPECT_EQ(HeldFor(2min), kBad);
}

class DeadLettersTest : public ClusterFixture {
 protected:
  DeadLetters Detect() { return DetectDeadLetters(cycle, letters, settings); }
  void Receive(std::int64_t records, Duration ago, std::size_t partition = 0) {
    Write(letters.partitions.at(partition), records, ago + 10s, ago);
  }

  TopicMemory& letters = AddTopic("emails-dlt", 2);
};

TEST_F(DeadLettersTest, TakesFiveRecordsWithSomeInEachOfTwoWindows) {
  Receive(3, 8min);
  Receive(1, 2min, 1);
  EXPECT_THAT(Detect().condition, NeitherFiresNorResolves());
  Receive(1, 1min);
  EXPECT_EQ(Detect().condition, kBad);
  EXPECT_EQ(Detect().records, 5);
  EXPECT_EQ(Detect().wait, 5min);
}

TEST_F(DeadLettersTest, OneBurstIsNotGrowthAndIsOverAfterTwoWindows) {
  Receive(1000, 1min);
  EXPECT_THAT(Detect().condition, NeitherFiresNorResolves());
  snapshot.at += 8min;
  EXPECT_THAT(Detect().condition, NeitherFiresNorResolves());
  snapshot.at += 1min;
  EXPECT_EQ(Detect().condition, kClear);
}

TEST_F(DeadLettersTest, AMissingEndOffsetIsNotQuiet) {
  EXPECT_EQ(Detect().condition, kClear);
  letters.partitions[1].fresh = false;
  EXPECT_EQ(Detect().condition, kUnknown);
}

TEST_F(DeadLettersTest, FollowsMinCountAndFor) {
  settings = {.wait = 1min, .min_count = 100};
  Receive(50, 8min);
  Receive(49, 2min);
  EXPECT_THAT(Detect().condition, NeitherFiresNorResolves());
  Receive(1, 1min);
  EXPECT_EQ(Detect().condition, kBad);
  EXPECT_EQ(Detect().wait, 1min);
}

class SilenceTest : public ClusterFixture {
 protected:
  SilenceTest() { clicks.input = {.total = 1000, .flowing_for = 6h, .longest_pause = 10s}; }

  Condition SilentFor(Duration time) {
    clicks.input.silent_for = time;
    return DetectSilence(cycle, clicks, settings);
  }

  TopicMemory& clicks = AddTopic("clicks");
};

TEST_F(SilenceTest, ASteadyTopicIsSilentAfterTwoWindows) {
  EXPECT_EQ(SilentFor(10min - 1s), kClear);
  EXPECT_EQ(SilentFor(10min), kBad);
}

TEST_F(SilenceTest, ATopicThatPausesGetsFiveOfItsLongestPauses) {
  clicks.input.longest_pause = 1h;
  EXPECT_EQ(SilentFor(5h - 1s), kClear);
  EXPECT_EQ(SilentFor(5h), kBad);
}

TEST_F(SilenceTest, InputMustHaveFlowedForAWindowAndFivePauses) {
  clicks.input.flowing_for = 5min - 1s;
  EXPECT_EQ(SilentFor(24h), kClear);
  clicks.input.flowing_for = 5min;
  EXPECT_EQ(SilentFor(24h), kBad);
  clicks.input.longest_pause = 61s;
  EXPECT_EQ(SilentFor(24h), kClear);
}

TEST_F(SilenceTest, ATopicThatWasNeverSeenToFlowIsNotSilent) {
  clicks.input = {};
  EXPECT_EQ(SilentFor(24h), kClear);
}

TEST_F(SilenceTest, FollowsFor) {
  settings.wait = 2min;
  EXPECT_EQ(SilentFor(2min - 1s), kClear);
  EXPECT_EQ(SilentFor(2min), kBad);
}

}  // namespace
}  // namespace lagwatch
