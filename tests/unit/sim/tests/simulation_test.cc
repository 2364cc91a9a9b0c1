// The simulation must behave as Kafka and its clients do, and show what the collectors would.
#include "tests/unit/sim/matchers.h"
#include "tests/unit/sim/truth.h"

namespace lagwatch {
namespace {

class SimulationTest : public testing::Test {
 protected:
  SimulationTest() {
    sim.options.interval = 1s;
    sim.judge = [this](const Snapshot& snapshot) {
      seen = snapshot;
      return Report{.at = snapshot.at};
    };
  }
  const Group& After(Duration time) {
    sim.Run(time);
    return seen.groups.at(0);
  }

  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 6});
  Snapshot seen;
};

TEST_F(SimulationTest, AKilledMemberIsListedUntilItsSessionEnds) {
  SimGroup& group = sim.Group("billing");
  sim.Run(1min);
  group.Crash(0);
  EXPECT_EQ(After(44s).members.size(), 3);
  EXPECT_EQ(After(1s).state, GroupState::kPreparingRebalance);
  EXPECT_EQ(After(5s).members.size(), 2);
  EXPECT_EQ(seen.groups[0].members[0].assignment.at(0).partitions.size(), 3);
}

TEST_F(SimulationTest, ABlockedMemberIsEvictedAndReturnsWithANewId) {
  sim.Group("billing", {.members = 1}).HangAt(1min, 0, 10min);
  const std::string id = After(5min + 55s).members[0].id;
  EXPECT_EQ(After(10s).state, GroupState::kEmpty);
  EXPECT_EQ(After(5min).state, GroupState::kStable);
  EXPECT_NE(seen.groups[0].members[0].id, id);
}

TEST_F(SimulationTest, OnlyAnEagerRebalanceStopsTheMembersThatAreNotBusy) {
  SimGroup& eager = sim.Group("a");
  SimGroup& cooperative = sim.Group("b", {.cooperative = true});
  SimGroup& incremental = sim.Group("c", {.protocol = GroupProtocol::kConsumer});
  sim.Run(1min);
  for (SimGroup* group : {&eager, &cooperative, &incremental}) {
    group->Hang(0, 4min);
    group->Start(3);
  }
  sim.Run(3min);
  const auto read = [this](const SimGroup& group) {
    return std::ranges::count_if(group.cursors, [&](const SimGroup::Cursor& cursor) {
      return TruthOf(group, cursor, sim.now()).delay < 10s;
    });
  };
  EXPECT_EQ(read(eager), 0);
  EXPECT_EQ(read(cooperative), 4);
  EXPECT_EQ(read(incremental), 4);
}

TEST_F(SimulationTest, AMarkerAndAnAbortedTailAreLagAndNoRecords) {
  topic.spec.transactional = true;
  const SimGroup& group = sim.Group("billing", {.commit_style = CommitStyle::kAfterLastRecord});
  topic.RateAt(1min, 0);
  const auto lag = [this] {
    return LagOf(seen.groups[0], seen.topics[0], seen.groups[0].commits[0].partitions[0]);
  };
  sim.Run(2min);
  EXPECT_EQ(lag(), 1);
  topic.spec.aborting = true;
  topic.Append(0, 10);
  sim.Run(1min);
  EXPECT_EQ(lag(), 12);
  EXPECT_EQ(sim.TrueAge(group), 0s);
}

TEST_F(SimulationTest, FactsAreCarriedForThreeCyclesOfAnOutage) {
  sim.Group("billing");
  sim.KafkaDownAt(1min, 5min);
  EXPECT_EQ(After(1min + 2s).commits_at, sim.began() + 59s);
  EXPECT_EQ(After(1s).commits_at, std::nullopt);
  EXPECT_TRUE(seen.topics.empty());
  EXPECT_EQ(After(6min).commits_at, seen.at);
}

TEST_F(SimulationTest, OnlyTheTailTellsCommitTimes) {
  sim.Group("billing");
  EXPECT_TRUE(After(1min).commits[0].partitions[0].committed_at);
  sim.tailed = false;
  EXPECT_FALSE(After(1min).commits[0].partitions[0].committed_at);
}

}  // namespace
}  // namespace lagwatch
