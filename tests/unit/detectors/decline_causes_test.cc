// Why a group falls behind: each cause, beside the nearest case that has another.
#include "rules/causes/decline.h"
#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Ten minutes ago, three members kept up with 60 records a second.
class DeclineCauseTest : public GroupFixture {
 protected:
  DeclineCauseTest() {
    progress.baseline = {.at = Ago(10min), .input_rate = 60, .members = 3};
    LagWas({{10min, 0s, 0}, {0s, 3min, 10'800}});
  }

  DeclineCause Why() { return CauseOf(billing, orders, decline); }
  Cause WhyAt(double input, std::optional<double> reads) {
    orders.input_rate = input;
    orders.consume_rate = reads;
    return Why().cause;
  }

  Decline decline = {.condition = kBad};
};

TEST_F(DeclineCauseTest, ConsumersAreSlowIfInputIsAsItWas) {
  EXPECT_EQ(WhyAt(60, 40), Cause::kSlowConsumers);
  EXPECT_EQ(Why().before, progress.baseline);
}

TEST_F(DeclineCauseTest, InputHasSurgedOnceItIsUpByThreeTenths) {
  EXPECT_EQ(WhyAt(77, 60), Cause::kSlowConsumers);
  EXPECT_EQ(WhyAt(79, 60), Cause::kInputSurge);
}

TEST_F(DeclineCauseTest, ASurgeDoesNotExcuseMembersThatReadMuchLess) {
  EXPECT_EQ(WhyAt(120, 49), Cause::kInputSurge);
  EXPECT_EQ(WhyAt(120, 47), Cause::kSlowConsumers);
}

TEST_F(DeclineCauseTest, MembersWentAndTheRestReadAsFastAsEver) {
  SetMembers({Pod(0, {0, 1, 2}), Pod(1, {3, 4, 5})});
  EXPECT_EQ(WhyAt(60, 40), Cause::kFewerMembers);
  EXPECT_EQ(WhyAt(60, 33), Cause::kFewerMembers);
  EXPECT_EQ(WhyAt(60, 31), Cause::kSlowConsumers);
}

TEST_F(DeclineCauseTest, WithNoBaselineNothingIsKnownToHaveChanged) {
  progress.baseline.reset();
  EXPECT_EQ(WhyAt(600, 60), Cause::kSlowConsumers);
  EXPECT_EQ(Why().before, std::nullopt);
  EXPECT_FALSE(Why().after_rollout);
}

TEST_F(DeclineCauseTest, AnUnknownRateOfReadingDoesNotHideASurge) {
  EXPECT_EQ(WhyAt(600, std::nullopt), Cause::kInputSurge);
}

TEST_F(DeclineCauseTest, ALevelDelayIsNotCatchingUpWhateverBeganIt) {
  ASSERT_EQ(WhyAt(120, 120), Cause::kInputSurge);
  decline = {.condition = kLingering, .level = true};
  EXPECT_EQ(Why().cause, Cause::kNotCatchingUp);
}

TEST_F(DeclineCauseTest, TwoRewindsAreALoopAndOneIsAReset) {
  progress.rewinds = {{.partition = 2, .confirmed = true, .count = 1}};
  EXPECT_EQ(WhyAt(60, 40), Cause::kSlowConsumers);
  progress.rewinds[0].count = 2;
  EXPECT_EQ(Why().cause, Cause::kRewindLoop);
  EXPECT_EQ(Why().rewind, progress.rewinds.data());
}

TEST_F(DeclineCauseTest, ItBeganWithARolloutIfEveryMemberWasReplacedThen) {
  Depart(0, Exit::kLeft, {10min});
  Depart(1, Exit::kLeft, {9min});
  EXPECT_FALSE(Why().after_rollout);
  Depart(2, Exit::kLeft, {8min});
  EXPECT_TRUE(Why().after_rollout);
  progress.baseline->at = Ago(1h);
  EXPECT_FALSE(Why().after_rollout);
}

TEST_F(DeclineCauseTest, MembersToKeepUpRoundsUpAndHasNoCap) {
  orders.consume_rate = 59;
  EXPECT_EQ(MembersToKeepUp(orders), 4);
  orders.consume_rate = 6;
  EXPECT_EQ(MembersToKeepUp(orders), 30);
}

TEST_F(DeclineCauseTest, MembersToKeepUpIsKnownOnlyWhileTheyWorkFlatOut) {
  orders.consume_rate.reset();
  EXPECT_EQ(MembersToKeepUp(orders), std::nullopt);
  orders.consume_rate = 40;
  orders.late = false;
  EXPECT_EQ(MembersToKeepUp(orders), std::nullopt);
  Stall(3, 12min);
  EXPECT_EQ(MembersToKeepUp(orders), std::nullopt);
}

class HotPartitionTest : public GroupFixture {
 protected:
  std::vector<PartitionId> HotAmong(const std::vector<std::int64_t>& floors) {
    for (std::size_t i = 0; i < floors.size(); ++i) Trail(i, floors[i] * 100ms, floors[i]);
    return IdsOf(HotPartitionsOf(orders));
  }
  HotCause Why() { return CauseOfHot(billing, orders, {&orders.partitions[2]}); }
};

TEST_F(HotPartitionTest, UpToHalfOfThePartitionsCanBeHot) {
  EXPECT_THAT(HotAmong({0, 0, 0, 0, 0, 0}), IsEmpty());
  EXPECT_THAT(HotAmong({0, 0, 9000, 0, 0, 0}), ElementsAre(2));
  EXPECT_THAT(HotAmong({8000, 0, 9000, 0, 0, 7000}), ElementsAre(0, 2, 5));
  EXPECT_THAT(HotAmong({8000, 6000, 9000, 0, 0, 7000}), IsEmpty());
}

TEST_F(HotPartitionTest, TheyHoldSixTenthsOfTheLag) {
  EXPECT_THAT(HotAmong({100, 100, 740, 100, 100, 100}), IsEmpty());
  EXPECT_THAT(HotAmong({100, 100, 760, 100, 100, 100}), ElementsAre(2));
}

TEST_F(HotPartitionTest, EachHasFourTimesTheMedianLag) {
  EXPECT_THAT(HotAmong({399, 399, 399, 100, 0, 0}), IsEmpty());
  EXPECT_THAT(HotAmong({401, 401, 401, 100, 0, 0}), ElementsAre(0, 1, 2));
}

TEST_F(HotPartitionTest, APartitionThatWaitsItsTurnIsNotHot) {
  Trail(2, 15min, 9000);
  for (CommitMemory& commit : progress.commits) commit.peak = 9000;
  EXPECT_THAT(HotPartitionsOf(orders), IsEmpty());
}

TEST_F(HotPartitionTest, APartitionThatKeepsGoingBackIsNotHot) {
  progress.rewinds = {{.partition = 2, .confirmed = true, .count = 2}};
  EXPECT_THAT(HotAmong({0, 0, 9000, 0, 0, 0}), IsEmpty());
}

TEST_F(HotPartitionTest, InputIsSkewedAtHalfAsMuchAgainAndOtherwiseTheOwnerIsSlow) {
  Trail(2, 15min, 9000);
  LogAt(2).input_rate = 14.9;
  EXPECT_EQ(Why().cause, Cause::kSlowMember);
  LogAt(2).input_rate = 15;
  EXPECT_EQ(Why().cause, Cause::kSkewedInput);
  EXPECT_DOUBLE_EQ(Why().hot_rate, 15);
  EXPECT_DOUBLE_EQ(Why().usual_rate, 10);
}

TEST_F(HotPartitionTest, NoInputAtAllIsNoSkew) {
  Trail(2, 15min, 9000);
  for (std::size_t i = 0; i < kPartitions; ++i) LogAt(i).input_rate = 0;
  EXPECT_NE(Why().cause, Cause::kSkewedInput);
}

TEST_F(HotPartitionTest, CountsTheOtherPartitionsThatAreLateToo) {
  Trail(2, 15min, 9000);
  Trail(3, 61s, 610);
  Trail(4, 60s, 600);
  EXPECT_EQ(Why().others_late, 1);
}

}  // namespace
}  // namespace lagwatch
