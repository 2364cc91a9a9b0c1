// When the tail of the offsets topic is believed, and for what time it speaks.
#include <gmock/gmock.h>

#include "collectors/known_group.h"
#include "collectors/tail/position.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

class Trust : public testing::Test {
 protected:
  Trust() { known.List(1, GroupProtocol::kClassic, GroupState::kStable, now); }

  // A poll in which the tail has kept up with `partition`, and has heard that commit on it, if any.
  void Poll(std::optional<Offset> heard = {}, PartitionId partition = 3) {
    context.began = now += 10s;
    TailedGroup news = {.name = "billing", .partition = partition, .commit_records = 1};
    if (heard) {
      news.topics = {{.name = "orders", .commits = {{.offset = *heard, .committed_at = now - 1s}}}};
      known.Hear(news, context);
    }
    known.Follow(partition, Coverage{.as_of = now - 500ms, .passed = now - 10s}, false, false, now);
    if (heard) known.Apply(news, context);
  }

  void Fetch(Offset offset, Duration took = 0s) {
    known.AskedForCommits(context);
    known.TakeCommits({{.name = Name("orders"), .partitions = {Commit{.offset = offset}}}},
                      now - took);
    known.AcceptCommits(now);
  }

  Offset Held() const { return known.group().commits[0].partitions[0].offset; }

  Time now = Time(1000h);
  Context context = {
      .options = {.clock = [this] { return now; }}, .began = now, .poll_period = 10s};
  KnownGroup known{Name("billing"), now};
};

TEST_F(Trust, AGroupIsPolledUntilItsRecordsHaveBeenSeen) {
  for (Offset offset = 1; offset < 50; ++offset) {
    Poll();
    ASSERT_TRUE(known.NeedsCommits(context));
    Fetch(offset);
    EXPECT_FALSE(known.Publish().tailed);
  }
  Poll(50);
  Fetch(50);
  Poll(60);
  EXPECT_FALSE(known.NeedsCommits(context));
  EXPECT_EQ(Held(), 60);
  EXPECT_EQ(known.group().commits_at, now - 500ms) << "a fetch may still hold a later commit";
}

TEST_F(Trust, AGroupThatMovesToAnotherPartitionIsCaughtAndPolled) {
  Poll(10);
  Fetch(10);
  int polls = 0;
  for (; !known.NeedsCommits(context) && polls < 100; ++polls) Poll();
  EXPECT_EQ(polls, 3);
  for (Offset offset = 20; offset < 30; ++offset) {
    ASSERT_TRUE(known.NeedsCommits(context));
    Fetch(offset);
    EXPECT_EQ(Held(), offset);
    Poll();
  }
  EXPECT_TRUE(known.trust().refuted());
  EXPECT_FALSE(known.group().offsets_partition);

  Poll(40, 7);
  Fetch(40);
  EXPECT_TRUE(known.trust().current());
  EXPECT_EQ(known.trust().home(), 7);
}

TEST_F(Trust, AFetchThatIsMerelyAheadOfTheTailRefutesNothing) {
  Poll(10);
  Fetch(10);
  Poll();
  Fetch(20);
  Poll(20);
  Poll();
  Poll();
  EXPECT_TRUE(known.trust().current());
}

TEST_F(Trust, ALateReplyDoesNotTakeBackWhatTheTailHasToldSince) {
  Poll(10);
  Poll(20);
  Poll(30);
  Fetch(15, 15s);
  EXPECT_EQ(Held(), 30);
}

TEST_F(Trust, AGroupsOldCopyOnAnotherPartitionIsNotBelieved) {
  Poll(10);
  Fetch(10);
  TailedGroup news = {.name = "billing", .partition = 9, .records = {GroupRecord{}}};
  known.Hear(news, context);
  EXPECT_TRUE(news.records.empty());
  EXPECT_EQ(known.trust().home(), 3);
  EXPECT_TRUE(known.trust().current());
}

TEST_F(Trust, OnlyAGroupThatCommitsWithinEachFetchOutrunsTheTail) {
  for (const std::uint32_t records : {4, 20, 21}) {
    TailedGroup news = {.topics = {{.commits = {{.partition = 0}, {.partition = 1}}}},
                        .commit_records = records};
    known.Hear(news, context);
    EXPECT_EQ(known.outruns_tail(), records == 21);
  }
}

// The member `id` of a process whose instance id, if it has one, is its client id too.
Description Pod(const std::string& id, bool unreadable = false) {
  Member member = {.id = id, .client_id = "pod-0"};
  member.unreadable = unreadable;
  return {.state = GroupState::kStable, .members = {member}};
}

TEST_F(Trust, WithoutTheTailInstanceIdsAreAskedForOnceAfterASwap) {
  known.TakeMembers(Pod("first"), now);
  EXPECT_FALSE(known.TakeTurnToAskForInstanceIds(Pod("first")));
  EXPECT_TRUE(known.TakeTurnToAskForInstanceIds(Pod("second")));
  EXPECT_FALSE(known.TakeTurnToAskForInstanceIds(Pod("second"))) << "that call may have failed";

  Description answer = Pod("second");
  answer.members[0].instance_id = "pod-0";
  known.TakeMembers(answer, now);
  known.TakeMembers(Pod("second"), now);
  EXPECT_EQ(known.group().members[0].instance_id, "pod-0");
  EXPECT_TRUE(known.TakeTurnToAskForInstanceIds(Pod("third")));
}

TEST_F(Trust, TheTailGivesInstanceIdsWithNoCall) {
  Poll(10);
  Fetch(10);
  known.TakeMembers(Pod("first"), now);
  EXPECT_FALSE(known.TakeTurnToAskForInstanceIds(Pod("second")));
}

TEST_F(Trust, AGroupThatEverHadAnUnreadableAssignmentIsNotAskedForInstanceIds) {
  known.TakeMembers(Pod("first"), now);
  EXPECT_FALSE(known.TakeTurnToAskForInstanceIds(Pod("second", true)));
  known.TakeMembers(Pod("second", true), now);
  known.TakeMembers(Pod("third"), now);
  EXPECT_FALSE(known.TakeTurnToAskForInstanceIds(Pod("fourth")));
}

TEST(TailPosition, CoversOnlyWhatItHasReached) {
  const Time start(1000h);
  TailPosition position({.offset = 100, .at = start}, start);
  const auto check = [&](Offset end, Duration after) {
    return position.Check(Reading{.offset = end, .at = start + after - 10s}, 500ms, 10s,
                          start + after);
  };
  EXPECT_EQ(position.Start(), 100);
  EXPECT_FALSE(check(100, 10s)) << "no fetch has been answered";
  position.Reach(150);
  EXPECT_EQ(check(150, 20s).value().as_of, start + 19500ms);
  EXPECT_FALSE(check(200, 30s));
  EXPECT_FALSE(position.late());
  EXPECT_FALSE(check(250, 40s));
  EXPECT_TRUE(position.late());
  EXPECT_FALSE(check(900, 100s));
  EXPECT_FALSE(position.started());
  EXPECT_EQ(position.Start(), 900);
}

TEST(TailPosition, ARecordHasItsOwnTimeUnlessTheCoordinatorsClockIsWrong) {
  const Time now(1000h);
  TailPosition position({.at = now}, now);
  position.Check(std::nullopt, 500ms, 10s, now);
  EXPECT_EQ(position.TimeOf(now - 1h, now), now - 500ms);
  EXPECT_EQ(position.TimeOf(now - 300ms, now), now - 300ms);
  EXPECT_EQ(position.TimeOf(now + 1h, now), now);
}

}  // namespace
}  // namespace lagwatch
