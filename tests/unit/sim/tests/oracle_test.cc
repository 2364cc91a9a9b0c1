// The oracle must fail wrong judges, and pass a right one.
#include "tests/unit/sim/matchers.h"
#include "tests/unit/sim/score/play.h"

namespace lagwatch::score {
namespace {

using enum Check;
using testing::ElementsAre;
using testing::IsEmpty;

// A judge whose warning fires between two times, and who otherwise gives one verdict.
void Script(Simulation& sim, Verdict verdict, Duration from = kForever, Duration to = kForever) {
  sim.judge = [=, &sim](const Snapshot& snapshot) {
    Report report = {.at = snapshot.at};
    const bool fires = sim.elapsed() >= from && sim.elapsed() < to;
    for (const Group& group : snapshot.groups) {
      report.groups.push_back({.name = group.name, .verdict = fires ? Verdict::kWarning : verdict});
      if (fires) report.alerts.push_back({.group = group.name, .phase = AlertPhase::kFiring});
    }
    return report;
  };
}

class OracleTest : public testing::Test {
 protected:
  std::vector<Check> Breaches(Duration time) {
    sim.after_poll = [this] { oracle.Observe(false); };
    sim.Run(time);
    std::vector<Check> checks;
    for (const Breach& breach : oracle.breaches()) checks.push_back(breach.check);
    return checks;
  }

  Simulation sim;
  SimTopic& topic = sim.Topic("orders", {.partitions = 6, .records_per_second = 120});
  SimGroup& group = sim.Group("billing");
  Oracle oracle{sim, group};
};

TEST_F(OracleTest, FailsSilenceOnAStandstillAtItsDeadline) {
  Script(sim, Verdict::kBehind);
  group.PoisonAt(1h);
  EXPECT_THAT(Breaches(1h + 12min + 30s), IsEmpty());
  EXPECT_THAT(Breaches(1min), ElementsAre(kSilentOutage));
}

TEST_F(OracleTest, FailsSilenceOnADeclineAtItsDeadline) {
  Script(sim, Verdict::kBehind);
  group.SpeedAt(1h, 30);
  EXPECT_THAT(Breaches(1h + 15min), IsEmpty());
  EXPECT_THAT(Breaches(2min), ElementsAre(kSilentDecline));
}

TEST_F(OracleTest, FailsSilenceOnARewindLoop) {
  Script(sim, Verdict::kBehind);
  group.RewindLoopAt(1h, 2min);
  EXPECT_THAT(Breaches(1h + 18min), testing::Contains(kSilentOutage));
}

TEST_F(OracleTest, LeavesOutTimeThatLagwatchCouldNotSee) {
  Script(sim, Verdict::kBehind);
  group.PoisonAt(1h);
  sim.KafkaDownAt(62min, 20min).LagwatchDownAt(85min, 40min);
  EXPECT_THAT(Breaches(2h + 12min), IsEmpty());
  EXPECT_THAT(Breaches(3min), ElementsAre(kSilentOutage));
}

TEST_F(OracleTest, AsksNothingOfRulesThatAreAllOff) {
  Script(sim, Verdict::kBehind);
  sim.policy[kPartitionStuck].enabled = sim.policy[kLagGrowing].enabled = false;
  group.PoisonAt(1h);
  EXPECT_THAT(Breaches(2h), IsEmpty());
}

TEST_F(OracleTest, FailsHealthyButAsksNoAlertWhileABurstIsDrained) {
  Script(sim, Verdict::kHealthy);
  group.spec.fetch_size = 100'000;
  topic.BurstAt(1h, 100'000);
  EXPECT_THAT(Breaches(3h), ElementsAre(kUnprovenHealth));
}

TEST_F(OracleTest, FailsAnAlertThatEndsDuringAStandstill) {
  Script(sim, Verdict::kBehind, 70min, 90min);
  group.PoisonAt(1h);
  EXPECT_THAT(Breaches(2h), testing::Contains(kEarlyResolve));
}

TEST_F(OracleTest, FailsAnAlertThatEndsOnALevelBacklog) {
  Script(sim, Verdict::kBehind, 70min, 2h);
  group.SpeedAt(1h, 8).SpeedAt(85min, 100);
  sim.At(85min, [this] { group.spec.delay = 20min; });
  EXPECT_THAT(Breaches(3h), ElementsAre(kEarlyResolve));
}

TEST_F(OracleTest, FailsAnAlertThatNeverEnds) {
  Script(sim, Verdict::kHealthy, 65min);
  sim.after_poll = [this] { oracle.Observe(sim.elapsed() < 90min); };
  group.PoisonAt(1h).RecoverAt(90min);
  sim.Run(3h);
  EXPECT_THAT(oracle.breaches(), ElementsAre(testing::Field(&Breach::check, kLateResolve)));
}

TEST_F(OracleTest, PassesAJudgeThatIsRight) {
  Script(sim, Verdict::kHealthy, 65min, 105min);
  group.PoisonAt(1h).RecoverAt(90min);
  EXPECT_THAT(Breaches(3h), IsEmpty());
}

TEST(CrossedRun, FailsASilentJudgeOnMostSeeds) {
  int failed = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Incident incident(seed);
    Script(incident.sim, Verdict::kBehind);
    failed += Play(incident).breaches.empty() ? 0 : 1;
  }
  EXPECT_GT(failed, 60);
}

// Or else no rules could pass both runs.
TEST(HealthyRun, NeverOwesAnAlert) {
  for (std::uint64_t seed = 1; seed <= 57; ++seed) {
    HealthyDay day(seed);
    Script(day.sim, Verdict::kBehind);
    EXPECT_FALSE(Play(day).alert_was_owed) << seed;
  }
}

}  // namespace
}  // namespace lagwatch::score
