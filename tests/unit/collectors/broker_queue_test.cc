#include "collectors/broker_queue.h"

#include <gmock/gmock.h>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

// A broker that works on one request at a time, at the far end of a link.
class Queue : public testing::Test {
 protected:
  void Add(Fact fact, int calls = 1) {
    for (int i = 0; i < calls; ++i) queue.Add({.fact = fact}, now);
  }

  // Returns how long it took until the round of that kind was over.
  Duration Finish(Fact fact) {
    const Time began = now;
    while (queue.RoundBegan(fact)) {
      while (auto sent = queue.Next(now)) {
        busy_until = std::max(busy_until, now + (distance / 2)) + work;
        wire.emplace_back(busy_until + (distance / 2), std::move(*sent));
      }
      now = wire.front().first;
      queue.Answered(wire.front().second, now);
      wire.pop_front();
    }
    return now - began;
  }

  Duration work = 40ms;
  Duration distance = 0ms;
  Time now = Time(1000h);
  Time busy_until;
  BrokerQueue queue{10s};
  std::deque<std::pair<Time, BrokerQueue::Sent>> wire;
};

TEST_F(Queue, AQuickRoundDoesNotUndoTheSlownessOfThoseSinceAFactWasRead) {
  const auto round = [&](Duration time) {
    const Time asked = now;
    work = time;
    Add(Fact::kEnds);
    Finish(Fact::kEnds);
    now += 1s;
    return asked;
  };
  const Time first = round(4s);
  const Time second = round(2s);
  const Time third = round(1ms);
  EXPECT_EQ(queue.PeriodOf(Fact::kEnds, now), 1ms);
  EXPECT_EQ(queue.SlowestSince(Fact::kEnds, first), 8s);
  EXPECT_EQ(queue.SlowestSince(Fact::kEnds, second), 4s);
  EXPECT_EQ(queue.SlowestSince(Fact::kEnds, third), 2ms);
  EXPECT_EQ(queue.SlowestSince(Fact::kCommits, first), 0s);

  now += 1min;
  round(1ms);
  EXPECT_EQ(queue.SlowestSince(Fact::kEnds, first), 2ms);
}

TEST_F(Queue, EveryKindGetsItsTurnDuringALongRound) {
  Add(Fact::kCommits, 5000);
  for (int poll = 0; poll < 50; ++poll) {
    for (const Fact fact : {Fact::kGroupList, Fact::kEnds}) {
      Add(fact);
      EXPECT_LT(Finish(fact), 1500ms);
    }
  }
  EXPECT_FALSE(queue.IsFree(Fact::kCommits, now));
}

TEST_F(Queue, DistanceIsHiddenBySendingMoreAtOnce) {
  work = 0ms;
  distance = 70ms;
  Add(Fact::kCommits, 2000);
  EXPECT_LT(Finish(Fact::kCommits), 2s);
  EXPECT_TRUE(queue.IsFree(Fact::kCommits, now));
}

TEST_F(Queue, ALongRoundEarnsTheBrokerARestThatThePeriodIncludes) {
  Add(Fact::kCommits, 1000);
  EXPECT_EQ(Finish(Fact::kCommits), 40s);
  EXPECT_FALSE(queue.IsFree(Fact::kCommits, now + 39s));
  EXPECT_TRUE(queue.IsFree(Fact::kCommits, now + 40s));
  EXPECT_TRUE(queue.IsFree(Fact::kEnds, now));
  EXPECT_NEAR(Seconds(queue.PeriodOf(Fact::kCommits, now + 50s)), 80, 0.1);
  EXPECT_EQ(queue.PeriodOf(Fact::kCommits, now + 2min), 0s) << "no round has been wanted since";
  EXPECT_EQ(queue.Affords(Fact::kCommits, 2500ms), 62);
}

TEST_F(Queue, RepliesThatPiledUpUnseenDoNotWidenTheWindow) {
  Add(Fact::kCommits, 1000);
  for (int round = 0; round < 20; ++round) {
    std::vector<BrokerQueue::Sent> burst;
    while (auto sent = queue.Next(now)) burst.push_back(*sent);
    EXPECT_EQ(burst.size(), 2);
    queue.Excuse(2s);
    now += 2s;
    for (const BrokerQueue::Sent& sent : burst) queue.Answered(sent, now);
  }
}

TEST_F(Queue, OnePauseEarnsNoRest) {
  work = 20s;
  Add(Fact::kEnds);
  Finish(Fact::kEnds);
  EXPECT_TRUE(queue.IsFree(Fact::kEnds, now));
}

TEST_F(Queue, SilenceIsJudgedByWhatTheBrokerWasMeasuredToTake) {
  Add(Fact::kEnds);
  const auto first = queue.Next(now);
  EXPECT_FALSE(queue.IsSilent(now + 35s));
  EXPECT_TRUE(queue.IsSilent(now + 36s));
  queue.Answered(*first, now += 20s);
  EXPECT_FALSE(queue.IsSilent(now + 1h)) << "it owes nothing";
  Add(Fact::kEnds);
  ASSERT_TRUE(queue.Next(now));
  EXPECT_FALSE(queue.IsSilent(now + 60s));
  EXPECT_TRUE(queue.IsSilent(now + 61s));
  queue.Excuse(10s);
  EXPECT_FALSE(queue.IsSilent(now + 70s));
}

TEST_F(Queue, ALostConnectionIsTriedWithOneCallAtATime) {
  Add(Fact::kCommits, 100);
  const auto first = queue.Next(now);
  queue.Failed(*first, true);
  EXPECT_TRUE(queue.IsFree(Fact::kCommits, now));
  Add(Fact::kCommits, 100);
  EXPECT_TRUE(queue.Next(now));
  EXPECT_FALSE(queue.Next(now));
}

}  // namespace
}  // namespace lagwatch
