// Groups that are seen late, or without their assignments.
#include <ranges>

#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

// Of the first so many members of each group.
auto HideAssignments(std::size_t count, bool unreadable = true) {
  const auto hide = [count, unreadable](std::vector<Member>& members) {
    for (Member& member : members | std::views::take(count)) {
      member.assignment.clear();
      member.unreadable = unreadable;
    }
  };
  return [hide](Snapshot& snapshot) {
    for (Group& group : snapshot.groups) {
      std::vector<Member> members = group.members.Copy();
      hide(members);
      group.members = SharedArray(members);
      for (GroupRecord& record : group.records) hide(record.members);
    }
  };
}

// Each group's commits, or each end offset, are read only this often.
auto ReadEvery(Duration commits, Duration ends) {
  return [commits, ends, held = Snapshot{}, commits_at = Time(),
          ends_at = Time()](Snapshot& snapshot) mutable {
    if (snapshot.at - commits_at >= commits) {
      commits_at = snapshot.at;
      held.groups = snapshot.groups;
    }
    if (snapshot.at - ends_at >= ends) {
      ends_at = snapshot.at;
      held.topics = snapshot.topics;
    }
    for (Group& group : held.groups) {
      group.tailed = false;
      group.records.clear();
      group.commit_records = 0;
    }
    snapshot.groups = held.groups;
    snapshot.topics = held.topics;
    snapshot.tail = TailState::kOff;
    snapshot.read_every = std::max(commits, ends);
  };
}

const std::vector<std::pair<Duration, Duration>> kPaces = {
    {80s, 10s}, {140s, 10s}, {10s, 60s}, {60s, 60s}, {90s, 40s}};

TEST(UnreadableAssignment, AGroupThatKeepsUpIsHealthy) {
  for (const std::size_t hidden : {1, 3}) {
    Simulation sim;
    sim.Topic("orders", {.partitions = 6});
    sim.Group("billing", {.members = 3});
    sim.tamper = HideAssignments(hidden);
    EXPECT_THAT(sim.Run(2h), NeverAlerts());
    EXPECT_THAT(sim, HasVerdict(Verdict::kHealthy));
    EXPECT_THAT(sim.firing(), testing::IsEmpty());
    EXPECT_FALSE(FiguresOf(sim).abandoned);
  }
}

TEST(UnreadableAssignment, AStandstillIsJudgedByCommitsAndIsNoMissingOwner) {
  for (const std::size_t hidden : {1, 3}) {
    Simulation sim;
    sim.Topic("orders", {.partitions = 6});
    sim.Group("billing", {.members = 3}).PoisonAt(1h);
    sim.tamper = HideAssignments(hidden);
    EXPECT_THAT(sim.Run(2h), FirstAlert(kPartitionStuck, Within(1h, 1h + 12min + 30s)));
    EXPECT_THAT(sim, Fires(kPartitionStuck, "poison_record"));
  }
}

TEST(EmptyAssignment, ATopicWhoseCommitsMoveIsNotTakenForAbandoned) {
  Simulation sim;
  sim.Topic("orders");
  sim.Group("billing").PoisonAt(1h);
  sim.tamper = HideAssignments(3, false);
  EXPECT_THAT(sim.Run(2h), FirstAlert(kPartitionStuck, Within(1h, 1h + 12min + 30s)));
}

TEST(EmptyAssignment, ANewGroupIsNotHealthyWhileItsPartitionsMayStillCome) {
  for (const bool unreadable : {false, true}) {
    Simulation sim;
    sim.Topic("orders");
    sim.Group("billing");
    sim.tamper = [hide = HideAssignments(3, unreadable)](Snapshot& snapshot) {
      hide(snapshot);
      for (Group& group : snapshot.groups) group.commits = {};
    };
    EXPECT_THAT(sim.Run(40s), HasVerdict(unreadable ? Verdict::kHealthy : Verdict::kLearning));
    EXPECT_THAT(sim.Run(1min), HasVerdict(Verdict::kHealthy));
  }
}

TEST(LateFacts, AreNoLatenessOfTheGroups) {
  for (const auto& [commits, ends] : kPaces) {
    SCOPED_TRACE(testing::Message() << commits << " " << ends);
    Simulation sim;
    sim.Topic("orders", {.partitions = 3, .records_per_second = 50});
    sim.Group("billing");
    sim.Run(30min).tamper = ReadEvery(commits, ends);
    for (int poll = 0; poll < 360; ++poll) {
      ASSERT_THAT(sim.Run(10s), HasVerdict(Verdict::kHealthy));
      ASSERT_LT(FiguresOf(sim).lag.value(), 150 * 20);
    }
    EXPECT_THAT(sim, NeverAlerts());
  }
}

TEST(LateFacts, StillShowAStandstillInTime) {
  for (const auto& [commits, ends] : kPaces) {
    SCOPED_TRACE(testing::Message() << commits << " " << ends);
    Simulation sim;
    sim.Topic("orders", {.partitions = 3, .records_per_second = 50});
    sim.Group("billing").PoisonAt(1h);
    sim.tamper = ReadEvery(commits, ends);
    EXPECT_THAT(sim.Run(2h), FirstAlert(kPartitionStuck, Within(1h, 1h + 12min + 30s)));
  }
}

TEST(LateFacts, StillShowADeclineInTime) {
  for (const auto& [commits, ends] : kPaces) {
    SCOPED_TRACE(testing::Message() << commits << " " << ends);
    Simulation sim;
    sim.Topic("orders", {.partitions = 3, .records_per_second = 50});
    sim.Group("billing").SpeedAt(1h, 8);
    sim.tamper = ReadEvery(commits, ends);
    EXPECT_THAT(sim.Run(2h), FirstAlert(kLagGrowing, Within(1h, 1h + 15min)));
  }
}

}  // namespace
}  // namespace lagwatch
