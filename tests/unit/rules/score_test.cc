// A fixed sample of what `make score-sim` runs on fresh seeds, and single faults by their names.
#include <sstream>

#include "tests/unit/sim/matchers.h"
#include "tests/unit/sim/score/late_starts.h"
#include "tests/unit/sim/score/totals.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;

TEST(Score, EveryFaultWithEveryNuisanceKeepsTheGuarantees) {
  const score::Totals totals = score::PlayIncidents(1, 500);
  std::ostringstream table;
  totals.PrintIncidents(table);
  EXPECT_EQ(totals.failed(), 0) << table.str();
}

TEST(Score, HealthyDaysRaiseNoAlarm) {
  const score::Totals totals = score::PlayHealthyDays(1, 38);
  std::ostringstream table;
  totals.PrintHealthyDays(table);
  EXPECT_EQ(totals.failed(), 0) << table.str();
}

TEST(Score, StreamsAndShareGroupsKeepTheGuaranteesToo) {
  for (const GroupProtocol protocol : {GroupProtocol::kStreams, GroupProtocol::kShare}) {
    const score::Totals incidents = score::PlayIncidents(1, 243, protocol);
    const score::Totals days = score::PlayHealthyDays(1, 19, protocol);
    std::ostringstream table;
    incidents.PrintIncidents(table);
    days.PrintHealthyDays(table);
    EXPECT_EQ(incidents.failed() + days.failed(), 0) << ToString(protocol) << '\n' << table.str();
  }
}

TEST(Score, ALateStartMissesNoIncidentAndInventsNone) {
  using enum score::Likeness;
  const score::LateTotals incidents = score::StartLateInIncidents(100, 200);
  const score::LateTotals days = score::StartLateInHealthyDays(1, 19);
  std::ostringstream table;
  incidents.Print(table);
  days.Print(table);
  EXPECT_GE(incidents.Count(kSame),
            10 * (incidents.Count(kOtherCause) + incidents.Count(kOtherAlert)))
      << table.str();
  EXPECT_GT(incidents.Count(kSame), 40);
  EXPECT_EQ(incidents.Count(kMissed) + incidents.Count(kExtra) + days.Count(kExtra), 0)
      << table.str();
}

TEST(HealthyDay, AnAutoscalerOnANearlyIdleTopicEvictsNobody) {
  Simulation sim;
  sim.Topic("orders", {.partitions = 6, .records_per_second = 0.01});
  sim.Group("billing").AutoscaleEvery(20min, 3);
  EXPECT_THAT(sim.Run(6h), NeverAlerts());
}

// The group has run for an hour when the fault begins, and it must get exactly one alert.
class NamedFault : public testing::Test {
 protected:
  SimGroup& Begin(GroupSpec spec = {}) {
    topic = &sim.Topic("orders", {.partitions = 6, .records_per_second = 60});
    SimGroup& group = sim.Group("billing", std::move(spec));
    sim.Run(65min);
    return group;
  }
  std::vector<std::string> Pages() { return sim.Run(50min).pages(); }

  Simulation sim;
  SimTopic* topic = nullptr;
};

TEST_F(NamedFault, SkewedInput) {
  Begin();
  topic->spec.weights[0] = 20;
  topic->spec.records_per_second = 250;
  EXPECT_THAT(Pages(), ElementsAre("KafkaHotPartition:skewed_input"));
}

TEST_F(NamedFault, SlowMember) {
  Begin().pods[0].slowdown = 10;
  EXPECT_THAT(Pages(), ElementsAre("KafkaHotPartition:slow_member"));
}

TEST_F(NamedFault, APartitionHandedToAHungMemberIsNoSignOfLife) {
  Begin().cursors[0].heavy = 8min;
  EXPECT_THAT(Pages(), ElementsAre(testing::AnyOf("KafkaConsumerRebalanceLoop:poll_timeout",
                                                  "KafkaConsumerRebalanceLoop:poison_record")));
}

TEST_F(NamedFault, SessionTimeout) {
  Begin().RestartOneEvery(4min, PodExit::kKill);
  EXPECT_THAT(Pages(), ElementsAre("KafkaConsumerRebalanceLoop:session_timeout"));
}

TEST_F(NamedFault, MemberRestarts) {
  Begin().RestartOneEvery(3min);
  EXPECT_THAT(Pages(), ElementsAre("KafkaConsumerRebalanceLoop:member_restarts"));
}

TEST_F(NamedFault, AMemberThatHasRestartedSinceItsGroupWasBorn) {
  sim.Topic("orders");
  sim.Run(10min).Group("billing").RestartOneEvery(3min);
  EXPECT_THAT(sim.Run(20min), FirstCause("member_restarts", Within(10min, 23min)));
}

TEST_F(NamedFault, AMemberThatIsDescribedWithoutWhatItMustGiveUpIsStillBusy) {
  SimGroup& group = Begin({.protocol = GroupProtocol::kConsumer, .poll_timeout = 2h});
  group.Hang(0, 2h);
  group.Start(100);
  group.Start(101);
  group.Start(102);
  sim.Run(4min).tamper = [](Snapshot& snapshot) {
    std::vector<Member> members = snapshot.groups[0].members.Copy();
    for (Member& member : members) {
      if (member.target && !member.target->empty()) member.assignment = *member.target;
    }
    snapshot.groups[0].members.Assign(members);
  };
  EXPECT_THAT(sim.Run(8min), Fires(kRebalanceStuck, "busy_member"));
}

TEST_F(NamedFault, SameMembers) {
  SimGroup& group = Begin();
  sim.Every(1min, [&] { group.Rebalance(0s); });
  EXPECT_THAT(Pages(), ElementsAre("KafkaConsumerRebalanceLoop:same_members"));
}

TEST_F(NamedFault, DuplicateInstanceId) {
  SimGroup& group = Begin({.static_members = true});
  sim.Every(1min, [&] { group.Replace(0); });
  EXPECT_THAT(Pages(), ElementsAre("KafkaConsumerRebalanceLoop:duplicate_instance_id"));
}

TEST_F(NamedFault, AnInstanceIdThatShowsOnlyOnceItsMemberIsReplacedIsNoRebalance) {
  bool shown = false;
  sim.tailed = false;
  sim.tamper = [&](Snapshot& snapshot) {
    if (shown) return;
    std::vector<Member> members = snapshot.groups[0].members.Copy();
    for (Member& member : members) member.instance_id.reset();
    snapshot.groups[0].members.Assign(std::move(members));
  };
  SimGroup& group = Begin({.members = 1, .static_members = true});
  const std::int64_t before = sim.report().groups[0].membership.rebalances;
  shown = true;
  group.Replace(0);
  EXPECT_THAT(Pages(), testing::IsEmpty());
  EXPECT_EQ(sim.report().groups[0].membership.rebalances, before);
}

TEST_F(NamedFault, Coordinator) {
  SimGroup& group = Begin();
  sim.Every(4min, [&] {
    group.coordinator = (group.coordinator % 3) + 1;
    group.Restart(0, PodExit::kKill, 50s);
  });
  EXPECT_THAT(Pages(), ElementsAre("KafkaConsumerRebalanceLoop:coordinator"));
}

TEST_F(NamedFault, BusyMember) {
  SimGroup& group = Begin({.poll_timeout = 2h});
  group.Hang(0, 2h);
  sim.After(1min, [&] { group.Start(100); });
  EXPECT_THAT(Pages(), ElementsAre("KafkaConsumerRebalanceStuck:busy_member"));
}

TEST_F(NamedFault, OpenTransaction) {
  Begin();
  topic->partitions[0].held_at = topic->partitions[0].end();
  // One is the topic's, and one that of the group that waits.
  EXPECT_THAT(Pages(), ElementsAre("KafkaTransactionHanging:open_transaction",
                                   "KafkaTransactionHanging:open_transaction"));
}

}  // namespace
}  // namespace lagwatch
