// Every alert of the catalogue fires through Evaluate, in words that need no manual.
#include <string>
#include <vector>

#include "tests/unit/sim/matchers.h"

namespace lagwatch {

void PrintTo(const AlertSpec& spec, std::ostream* out) { *out << spec.name; }

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// A group that has kept up for twenty minutes.
struct Cluster {
  Cluster() { sim.Run(20min); }

  void SetLayout(const PartitionLayout& layout) {
    sim.tamper = [layout](Snapshot& snapshot) {
      if (snapshot.topics.empty()) return;
      SharedArray<PartitionLayout>& all = snapshot.topics.at(0).layout;
      all = SharedArray(std::vector(all.size(), layout));
    };
  }

  void CrashEvery(Duration period, SimGroup& group) {
    sim.Every(period, [this, &group] {
      group.Crash(0);
      sim.After(1min, [&group] { group.Start(0); });
    });
  }

  Simulation sim;
  SimTopic& orders = sim.Topic("orders", {.partitions = 6, .records_per_second = 120});
  SimGroup& billing = sim.Group("billing");
};

struct Incident {
  AlertKind kind;
  std::string_view cause;
  void (*begin)(Cluster&);
};

constexpr Incident kIncidents[] = {
    {kLagGrowing, "slow_consumers", [](Cluster& c) { c.billing.spec.speed = 20; }},
    {kHotPartition, "skewed_input",
     [](Cluster& c) { c.sim.Every(1s, [&c] { c.orders.Append(0, 200); }); }},
    {kPartitionStuck, "poison_record", [](Cluster& c) { c.billing.cursors[3].poisoned = true; }},
    {kGroupStopped, "no_members", [](Cluster& c) { c.billing.StopAll(); }},
    {kRebalanceLoop, "session_timeout", [](Cluster& c) { c.CrashEvery(3min, c.billing); }},
    {kRebalanceStuck, "busy_member",
     [](Cluster& c) {
       c.billing.spec.poll_timeout = 1h;
       c.billing.Hang(0, kForever);
       c.billing.Start(3);
     }},
    {kRebalanceStorm, "unknown",
     [](Cluster& c) {
       for (int i = 0; i < 6; ++i) c.CrashEvery(3min, c.sim.Group("group-" + std::to_string(i)));
     }},
    {kLagHigh, "max_lag",
     [](Cluster& c) {
       c.sim.policy[kLagHigh].max_lag = 10'000;
       c.orders.BurstAt(21min, 50'000);
     }},
    {kRetentionRisk, "retention",
     [](Cluster& c) {
       c.orders.spec.retention = 1h;
       c.billing.StopAll();
     }},
    {kRecordsLost, "retention",
     [](Cluster& c) {
       c.orders.spec.retention = 10min;
       c.billing.StopAll();
     }},
    {kOffsetsExpiring, "offsets_retention",
     [](Cluster& c) {
       c.sim.policy.expect = Expect::kIntermittent;
       c.sim.tamper = [](Snapshot& snapshot) { snapshot.offsets_retention = 40min; };
       c.billing.StopAll();
     }},
    {kTransactionHanging, "open_transaction",
     [](Cluster& c) { c.orders.partitions[0].held_at = c.orders.partitions[0].end(); }},
    {kOffsetsRewound, "reset", [](Cluster& c) { c.billing.Seek(0, 1); }},
    {kOffsetsSkipped, "reset",
     [](Cluster& c) {
       c.billing.StopAll();
       c.sim.After(2min, [&c] { c.billing.Seek(0, c.orders.partitions[0].end()); });
     }},
    {kIdleMembers, "too_few_partitions",
     [](Cluster& c) {
       for (int pod = 3; pod < 8; ++pod) c.billing.Start(pod);
     }},
    {kDeadLettersGrowing, "dead_letters",
     [](Cluster& c) {
       c.sim.PolicyOf("orders-dlt").dead_letter = true;
       c.sim.Topic("orders-dlt", {.records_per_second = 1});
     }},
    {kUnderReplicated, "slow_follower",
     [](Cluster& c) { c.SetLayout({.leader = 1, .replicas = {1, 2, 3}, .isr = {1, 2}}); }},
    {kUnderMinIsr, "replicas_out_of_sync",
     [](Cluster& c) { c.SetLayout({.leader = 1, .replicas = {1, 2, 3}, .isr = {1}}); }},
    {kPartitionOffline, "no_leader", [](Cluster& c) { c.SetLayout({.replicas = {1, 2, 3}}); }},
    {kBlind, "unreachable", [](Cluster& c) { c.sim.KafkaDownAt(21min, 2h); }},
    {kMemberHung, "poll_timeout", [](Cluster& c) { c.billing.Hang(0, kForever); }},
    {kTopicSilent, "no_input", [](Cluster& c) { c.orders.spec.records_per_second = 0; }},
    {kRecordsDiscarded, "rejected",
     [](Cluster& c) { c.sim.Group("jobs", {.protocol = GroupProtocol::kShare}).rejecting = true; }},
};

// Null if it has not fired within an hour.
const Alert* RunUntilItFires(Simulation& sim, AlertKind kind) {
  for (int minute = 0; minute < 60; ++minute) {
    const std::vector<Alert>& fired = sim.Run(1min).alerts();
    const auto alert = std::ranges::find(fired, kind, &Alert::kind);
    if (alert != fired.end()) return &*alert;
  }
  return nullptr;
}

using Catalogue = testing::TestWithParam<AlertSpec>;

TEST_P(Catalogue, FiresAndExplainsItself) {
  const AlertKind kind = GetParam().kind;
  const Incident* incident = std::ranges::find(kIncidents, kind, &Incident::kind);
  ASSERT_TRUE(incident != std::end(kIncidents)) << "Add an incident for " << GetParam().name;
  Cluster cluster;
  ASSERT_TRUE(cluster.sim.alerts().empty()) << testing::PrintToString(cluster.sim);
  incident->begin(cluster);
  const Alert* alert = RunUntilItFires(cluster.sim, kind);
  ASSERT_NE(alert, nullptr) << testing::PrintToString(cluster.sim);

  const Explanation& explanation = alert->explanation;
  EXPECT_EQ(explanation.cause, incident->cause);
  EXPECT_NE(explanation.summary, "");
  EXPECT_NE(explanation.evidence, "");
  EXPECT_NE(explanation.advice, "");
  const std::string text =
      explanation.summary + " " + explanation.evidence + " " + explanation.advice;
  EXPECT_THAT(text, Not(ContainsRegex("[Ff]loor|[Ww]indow")));
  EXPECT_THAT(text, Not(HasSubstr("{}")));
}

TEST_P(Catalogue, AnOutageDoesNotEndItOnlyForItToFireAgain) {
  const AlertKind kind = GetParam().kind;
  for (const bool of_kafka : {true, false}) {
    for (const Duration lasting : {15min, 60min}) {
      Cluster cluster;
      Simulation& sim = cluster.sim;
      std::ranges::find(kIncidents, kind, &Incident::kind)->begin(cluster);
      ASSERT_NE(RunUntilItFires(sim, kind), nullptr);
      const auto fired = [&] { return std::ranges::count(sim.alerts(), kind, &Alert::kind); };
      const auto before = fired();
      const Duration soon = sim.now() - sim.began() + 1min;
      of_kafka ? sim.KafkaDownAt(soon, lasting, false) : sim.LagwatchDownAt(soon, lasting);
      sim.Run(lasting + 20min);
      EXPECT_EQ(fired(), before) << testing::PrintToString(sim);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Catalogue,
                         testing::ValuesIn(AlertCatalogue().begin(), AlertCatalogue().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace lagwatch
