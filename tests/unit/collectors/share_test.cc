#include <gmock/gmock.h>

#include <random>

#include "collectors/share/share_partition.h"
#include "tests/unit/collectors/samples.h"

namespace lagwatch {
namespace {

using namespace std::string_literals;
using enum StateBatch::State;
using Kind = ShareRecord::Kind;

using RealShareState = testing::TestWithParam<std::string>;

// Of five records, two were accepted, one was released to its limit and two were rejected.
TEST_P(RealShareState, TellsWhatBecameOfEachRecord) {
  TailCounts counts;
  SharePartition partition;
  DeliveryTally tally;
  std::vector<FailingRecord> returning;
  bool deleted = false;
  for (const auto& [key, value] : Captured(GetParam(), "share-state")) {
    const ShareRecord record = DecodeShareRecord(key, value, counts).value();
    EXPECT_EQ(record.group, "jobs");
    deleted = record.kind == Kind::kDeleted;
    if (deleted) continue;
    partition.Apply(record, tally);
    if (const auto failing = partition.MostDelivered()) returning.push_back(*failing);
  }
  EXPECT_TRUE(deleted);
  EXPECT_EQ(counts, TailCounts{});
  EXPECT_EQ(partition.progress(), 5);
  EXPECT_EQ(returning.back(), (FailingRecord{.offset = 1, .deliveries = 4}));
  EXPECT_EQ(DeliveriesOf(tally, 5),
            (Deliveries{.accepted = 2,
                        .redelivered = 4,
                        .exhausted = 1,
                        .rejected = 2,
                        .failing = FailingRecord{.offset = 1, .deliveries = 5, .archived = true}}));
}

TEST_P(RealShareState, NeverTakesACutRecordForAWholeOne) {
  TailCounts counts;
  for (const auto& [key, value] : Captured(GetParam(), "share-state")) {
    for (std::size_t size = 0; value && size < value->size(); ++size) {
      ASSERT_FALSE(DecodeShareRecord(key, std::string_view(*value).substr(0, size), counts));
    }
  }
  EXPECT_GT(counts.malformed, 200);
}

INSTANTIATE_TEST_SUITE_P(Kafka, RealShareState, testing::Values("4.2.1", "4.4.0"));

TEST(ShareDecoder, SkipsAndCountsWhatItDoesNotKnow) {
  const std::string key = "\0\1\0\1g"s + std::string(16, 'i') + "\0\0\0\0"s;
  const std::string update = std::string(17, '\0') + "\x09\1";
  TailCounts counts;
  EXPECT_FALSE(DecodeShareRecord("\0\2\0\1g"s, update, counts));
  EXPECT_FALSE(DecodeShareRecord(key, "\0\1"s, counts));
  EXPECT_EQ(DecodeShareRecord(key, update + "\1\7\2ab", counts).value().start, 9);
  EXPECT_EQ(counts, (TailCounts{.unknown_types = 1, .unknown_versions = 1, .unknown_tags = 1}));
}

class OnePartition : public testing::Test {
 protected:
  SharePartition partition;
  DeliveryTally tally;
};

TEST_F(OnePartition, HasNoProgressUntilItsFirstWrite) {
  partition.Apply({.kind = Kind::kSnapshot}, tally);
  EXPECT_EQ(partition.progress(), std::nullopt);
  partition.Apply({.start = 0, .complete = 20, .batches = {{0, 19, kAccepted, 1}}}, tally);
  EXPECT_EQ(partition.progress(), 20);
}

TEST_F(OnePartition, CountsWhatIsCompleteWhereKafkaDoesNot) {
  partition.Apply({.start = 10, .batches = {{10, 12, kOpen, 1}, {13, 19, kAccepted, 1}}}, tally);
  EXPECT_EQ(partition.progress(), 17);
  partition.Apply({.batches = {{11, 11, kArchived, 2}}}, tally);
  EXPECT_EQ(partition.progress(), 18);
}

TEST_F(OnePartition, GoesBackOnlyForAReset) {
  partition.Apply({.kind = Kind::kSnapshot, .state_epoch = 1, .start = 100, .complete = 50}, tally);
  partition.Apply({.start = 100, .complete = 20}, tally);
  EXPECT_EQ(partition.progress(), 150);
  partition.Apply({.kind = Kind::kSnapshot, .state_epoch = 2, .start = 7, .complete = 0}, tally);
  EXPECT_EQ(partition.progress(), 7);
}

TEST_F(OnePartition, CountsOnlyWhatASnapshotAdds) {
  ShareRecord snapshot = {.kind = Kind::kSnapshot, .start = 0, .batches = {{0, 4, kArchived, 5}}};
  partition.Apply(snapshot, tally);
  snapshot.batches.push_back({5, 6, kAccepted, 2});
  partition.Apply(snapshot, tally);
  partition.Apply(snapshot, tally);
  EXPECT_EQ(DeliveriesOf(tally, 5), (Deliveries{.accepted = 2, .redelivered = 2}));
}

TEST_F(OnePartition, AgreesWithACountOfEachOffset) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  std::vector<StateBatch> offsets(500);
  for (int write = 0; write < 300; ++write) {
    const auto first = static_cast<Offset>(random() % 490);
    const StateBatch batch = {.first = first,
                              .last = first + static_cast<Offset>(random() % 10),
                              .state = static_cast<StateBatch::State>(random() % 6 % 4 % 3),
                              .deliveries = static_cast<std::int32_t>(1 + (random() % 5))};
    partition.Apply({.start = 0, .batches = {batch}}, tally);
    for (StateBatch& one : std::span(offsets).subspan(first, batch.last - first + 1)) {
      if (one.state == kOpen)
        one = {.state = batch.state, .deliveries = std::max(one.deliveries, batch.deliveries)};
    }
  }
  std::int64_t redelivered = 0;
  for (const StateBatch& one : offsets) redelivered += std::max(0, one.deliveries - 1);
  const Deliveries counted = DeliveriesOf(tally, 5);
  EXPECT_EQ(counted.redelivered, redelivered);
  EXPECT_EQ(counted.accepted, std::ranges::count(offsets, kAccepted, &StateBatch::state));
  EXPECT_EQ(counted.rejected + counted.exhausted,
            std::ranges::count(offsets, kArchived, &StateBatch::state));
  EXPECT_EQ(partition.progress(), 500 - std::ranges::count(offsets, kOpen, &StateBatch::state));
}

}  // namespace
}  // namespace lagwatch
