#include "collectors/tail/group_log.h"

#include <gmock/gmock.h>

#include "collectors/tail/decoder.h"
#include "tests/unit/collectors/samples.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using Key = StateRecord::Key;

std::vector<StateRecord> RecordsOf(std::string_view group, const std::string& version = "4.2.1") {
  std::vector<StateRecord> records;
  TailCounts counts;
  for (const auto& [key, value] : Captured(version, "groups")) {
    OffsetsRecord record = DecodeOffsetsRecord(key, value, counts);
    auto* state = std::get_if<StateRecord>(&record);
    if (state == nullptr || GroupOfKey(key) != group) continue;
    state->offset = std::ssize(records);
    records.push_back(std::move(*state));
  }
  EXPECT_EQ(counts, TailCounts{});
  return records;
}

// Up to the first member's leaving.
std::vector<StateRecord> WhileAtWork(std::vector<StateRecord> records) {
  records.erase(std::ranges::find_if(records, &StateRecord::deleted), records.end());
  return records;
}

GroupKeys Replayed(std::span<const StateRecord> records) {
  GroupKeys keys;
  for (const StateRecord& record : records) ApplyInOrder(record, keys);
  return keys;
}

using RealLog = testing::TestWithParam<std::string>;

TEST_P(RealLog, GivesAStreamsGroupsThreadsAndTasks) {
  GroupLog log;
  log.Hear(WhileAtWork(RecordsOf("counts", GetParam())));
  EXPECT_TRUE(log.Follow(Coverage{}).has_value()) << "It was born, so it needs no replay.";
  EXPECT_EQ(log.protocol(), GroupProtocol::kStreams);
  const auto [state, assignor, members] = log.Describe();
  EXPECT_EQ(state, GroupState::kStable);
  ASSERT_EQ(members.size(), 2);
  EXPECT_EQ(members[0].process.value(), members[1].process.value());
  std::vector<std::string> tasks;
  std::map<std::string, std::size_t> owned;
  for (const Member& member : members) {
    EXPECT_THAT(member.client_id, testing::StartsWith("app-StreamThread-"));
    EXPECT_EQ(member.host, "127.0.0.1");
    EXPECT_EQ(member.poll_timeout, 15s);
    for (const Task& task : member.tasks) tasks.push_back(task.id);
    for (const auto& [topic, ids] : member.assignment) owned[topic.c_str()] += ids.size();
  }
  EXPECT_THAT(tasks, testing::UnorderedElementsAre("0_0", "0_1", "1_0", "1_1"));
  EXPECT_THAT(owned, ElementsAre(testing::Pair("counts", 2),
                                 testing::Pair("counts-counts-repartition", 2)));
}

TEST_P(RealLog, GoesThroughAStreamsGroupsStates) {
  GroupLog log;
  std::vector<GroupState> states;
  for (const StateRecord& record : RecordsOf("counts", GetParam())) {
    log.Hear({record});
    if (log.protocol()) states.push_back(log.Describe().state);
  }
  ASSERT_FALSE(states.empty());
  EXPECT_EQ(states.front(), GroupState::kNotReady) << "Its repartition topic is yet to be made.";
  EXPECT_THAT(states, testing::IsSupersetOf(
                          {GroupState::kAssigning, GroupState::kReconciling, GroupState::kStable}));
  EXPECT_EQ(states.back(), GroupState::kEmpty);
}

TEST_P(RealLog, GivesAShareGroupsMemberUntilItIsDeleted) {
  const std::vector<StateRecord> all = RecordsOf("jobs", GetParam());
  const std::vector<StateRecord> first = WhileAtWork(all);
  GroupLog log;
  log.Hear(first);
  EXPECT_EQ(log.protocol(), GroupProtocol::kShare);
  const Member member = log.Describe().members.at(0);
  EXPECT_EQ(member.client_id, "pod-0");
  EXPECT_THAT(member.assignment, ElementsAre(TopicPartitions{Name("jobs"), {0}}));
  log.Hear({all.begin() + std::ssize(first), all.end()});
  EXPECT_TRUE(log.deleted());
  EXPECT_EQ(log.protocol(), std::nullopt);
}

TEST_P(RealLog, NeverTakesACutRecordForAWholeOne) {
  int cut = 0;
  for (const auto& [key, value] : Captured(GetParam(), "groups")) {
    for (std::size_t size = 0; value && size < value->size(); ++size, ++cut) {
      TailCounts counts;
      const auto record =
          DecodeOffsetsRecord(key, std::string_view(*value).substr(0, size), counts);
      ASSERT_FALSE(std::holds_alternative<StateRecord>(record));
    }
  }
  EXPECT_GT(cut, 1000);
}

INSTANTIATE_TEST_SUITE_P(Kafka, RealLog, testing::Values("4.2.1", "4.4.0"));

TEST(StateDecoder, SkipsAndCountsWhatItDoesNotKnow) {
  TailCounts counts;
  EXPECT_EQ(DecodeOffsetsRecord("\0\x14\0\1g"s, "\0\1\0\0\0\7\0"s, counts).index(), 0);
  const auto tagged = DecodeOffsetsRecord("\0\x14\0\1g"s, "\0\0\0\0\0\7\1\x09\2ab"s, counts);
  EXPECT_EQ(std::get<StateRecord>(tagged).epoch, 7);
  EXPECT_EQ(counts, (TailCounts{.unknown_versions = 1, .unknown_tags = 1}));
}

class Replay : public testing::Test {
 protected:
  std::vector<StateRecord> From(Offset offset) const { return {all.begin() + offset, all.end()}; }

  const std::vector<StateRecord> all = RecordsOf("counts");
  const Offset stable = std::ssize(WhileAtWork(all));
  const Offset end = std::ssize(all);
  GroupLog log;
};

TEST_F(Replay, IsNeededByATailThatStartsAtAStableGroup) {
  EXPECT_EQ(log.Follow(Coverage{.from = stable, .until = stable}), std::nullopt);
  EXPECT_TRUE(log.needs_replay());
  log.TakeReplay(Replayed(WhileAtWork(all)), stable);
  EXPECT_EQ(log.Follow(Coverage{.from = stable, .until = stable}), std::nullopt);
  EXPECT_TRUE(log.current());
  EXPECT_EQ(log.Describe().members.size(), 2);

  log.Hear(From(stable));
  const std::vector<GroupRecord> changes =
      log.Follow(Coverage{.from = stable, .until = end}).value();
  EXPECT_EQ(std::ranges::count(changes, GroupRecord::Kind::kMemberRemoved, &GroupRecord::kind), 2);
  EXPECT_FALSE(log.needs_replay());
}

TEST_F(Replay, BringsBackNoMemberThatTheTailHasSeenLeave) {
  log.Hear(From(stable));
  log.Follow(Coverage{.from = stable, .until = end});
  log.TakeReplay(Replayed(WhileAtWork(all)), stable);
  log.Follow(Coverage{.from = stable, .until = end});
  EXPECT_EQ(log.Describe().state, GroupState::kEmpty);
}

TEST_F(Replay, OfAGapStartsWhereTheTailLeftOff) {
  log.Hear(WhileAtWork(all));
  log.Follow(Coverage{.until = stable});
  log.Follow(std::nullopt);
  EXPECT_FALSE(log.needs_replay()) << "A tail that is only late has no gap.";
  log.Follow(Coverage{.from = end, .until = end});
  EXPECT_FALSE(log.current());
  EXPECT_TRUE(log.needs_replay());
  EXPECT_EQ(log.read_until(), stable);
}

}  // namespace
}  // namespace lagwatch
