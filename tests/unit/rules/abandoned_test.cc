// Which topics a group has moved off, when only its commits can tell.
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::IsEmpty;

// Each commit of `topic` is hidden until `from`, and stands still from `until`.
auto ShowCommits(std::string_view topic, Duration from, Duration until) {
  return [=, began = std::optional<Time>(), held = TopicCommits{}](Snapshot& snapshot) mutable {
    began = began.value_or(snapshot.at);
    std::vector<TopicCommits> commits = snapshot.groups.at(0).commits.Copy();
    TopicCommits* own = FindNamed(commits, topic);
    if (own == nullptr) return;
    if (snapshot.at - *began <= until) held = *own;
    *own = held;
    if (snapshot.at - *began < from) commits.erase(commits.begin() + (own - commits.data()));
    snapshot.groups[0].commits.Assign(std::move(commits));
  };
}

TEST(Abandoned, OneCommitEitherWayDoesNotExcuseAStoppedGroup) {
  for (const Duration at : {1min, 4min, 30min}) {
    for (const Offset to : {0, 200}) {
      SCOPED_TRACE(testing::Message() << at << " " << to);
      Simulation sim;
      sim.policy.expect = Expect::kAlways;
      sim.Topic("orders", {.partitions = 1}).Append(0, 1000);
      SimGroup& group = sim.Group("flink", {.members = 0, .protocol = GroupProtocol::kSimple});
      group.cursors[0].committed = 100;
      // Commits are always read a little before their snapshot is made.
      sim.tamper = [](Snapshot& snapshot) { snapshot.at += 100ms; };
      sim.At(at, [&] { group.Seek(0, to); });
      EXPECT_THAT(sim.Run(2h), HasVerdict(Verdict::kCritical));
      EXPECT_FALSE(FiguresOf(sim).abandoned);
    }
  }
}

class TwoSources : public testing::Test {
 protected:
  TwoSources() {
    sim.Topic("orders");
    sim.Topic("refunds");
    sim.Group("flink", {.commit_every = 1min,
                        .protocol = GroupProtocol::kSimple,
                        .topics = {"orders", "refunds"}});
  }

  Simulation sim;
};

TEST_F(TwoSources, ANewTopicThatStandsAfterItsFirstCommitIsJudged) {
  sim.tamper = ShowCommits("refunds", 1h, 1h);
  EXPECT_THAT(sim.Run(2h), FirstAlert(kPartitionStuck, Within(1h, 1h + 15min)));
  EXPECT_FALSE(FiguresOf(sim, 1).abandoned);
}

TEST_F(TwoSources, ATopicThatStopsAsAnotherIsTakenUpIsLeft) {
  sim.tamper = [old = ShowCommits("orders", {}, 59min),
                next = ShowCommits("refunds", 1h, kForever)](Snapshot& snapshot) mutable {
    old(snapshot);
    next(snapshot);
  };
  EXPECT_THAT(sim.Run(2h).pages(), IsEmpty());
  EXPECT_TRUE(FiguresOf(sim, 0).abandoned);
}

TEST_F(TwoSources, ANewTopicWhoseEndsAreUnknownDoesNotHideTheOld) {
  sim.tamper = [next = ShowCommits("refunds", 1h, kForever)](Snapshot& snapshot) mutable {
    next(snapshot);
    FindNamed(snapshot.topics, "refunds")->offsets = {};
    snapshot.at += 100ms;
  };
  EXPECT_FALSE(FiguresOf(sim.Run(2h), 0).abandoned);
}

TEST_F(TwoSources, ATopicThatNeverMovesBesideOneThatDoesIsLeft) {
  sim.watching = false;
  sim.Run(5min).watching = true;
  sim.tamper = ShowCommits("orders", {}, {});
  EXPECT_THAT(sim.Run(2h).pages(), IsEmpty());
  EXPECT_TRUE(FiguresOf(sim, 0).abandoned);
}

}  // namespace
}  // namespace lagwatch
