#include <gmock/gmock.h>

#include "daemon/check/judges.h"
#include "daemon/check/status.h"
#include "tests/unit/sim/late_start.h"
#include "tests/unit/sim/simulation.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using enum CheckStatus;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

// A look of ten seconds, with a past, at one group that works.
class CheckStatusOf : public testing::Test {
 protected:
  CheckStatus With(Sighting::Group group, const std::vector<std::string>& named) const {
    Sighting both = sighting;
    group.name = "other";
    both.groups.push_back(std::move(group));
    return Conclude(both, named).status;
  }

  Sighting sighting = {.groups = {{.name = "fine", .verdict = Verdict::kHealthy, .moved = true}},
                       .watched = 10s,
                       .window = 15s,
                       .look_back = LookBackState::kDone};
};

TEST_F(CheckStatusOf, ANamedGroupNeedsProofWhateverTheOthersDo) {
  const std::vector<std::string> named = {"fine", "other"};
  EXPECT_EQ(With({.verdict = Verdict::kHealthy, .moved = true}, named), kOk);
  EXPECT_EQ(With({.verdict = Verdict::kHealthy, .idle = true}, named), kOk);
  EXPECT_EQ(With({.verdict = Verdict::kBehind, .moved = true}, named), kOk);
  EXPECT_EQ(With({.verdict = Verdict::kBehind, .moved = true, .stands = true}, named), kUnknown);
  for (const Verdict verdict : {Verdict::kHealthy, Verdict::kBehind, Verdict::kResting,
                                Verdict::kDormant, Verdict::kIgnored}) {
    EXPECT_EQ(With({.verdict = verdict}, named), kUnknown) << ToString(verdict);
    EXPECT_EQ(With({.verdict = verdict}, {"fine"}), kOk) << ToString(verdict);
  }
}

TEST_F(CheckStatusOf, AMisspeltNameIsNamed) {
  const Conclusion conclusion = Conclude(sighting, {"fine", "fien"});
  EXPECT_EQ(conclusion.status, kUnknown);
  EXPECT_THAT(conclusion.not_judged, Contains(HasSubstr("fien is not watched")));
}

TEST_F(CheckStatusOf, TheGravestCertainAlertBeatsAnyDoubt) {
  sighting.alerts = {{.severity = Severity::kInfo, .certain = true}};
  EXPECT_EQ(Conclude(sighting, {}).status, kOk);
  sighting.alerts.push_back({.severity = Severity::kCritical});
  EXPECT_EQ(Conclude(sighting, {}).status, kUnknown);
  sighting.alerts.push_back({.severity = Severity::kWarning, .certain = true});
  EXPECT_EQ(Conclude(sighting, {"missing"}).status, kWarning);
  sighting.alerts[1].certain = true;
  EXPECT_EQ(Conclude(sighting, {"missing"}).status, kCritical);
}

TEST_F(CheckStatusOf, NoPassWhileThePastIsBeingReadOrWithoutOne) {
  for (const LookBackState state :
       {LookBackState::kReading, LookBackState::kUnread, LookBackState::kOff}) {
    sighting.look_back = state;
    EXPECT_EQ(Conclude(sighting, {}).status, kUnknown) << ToString(state);
  }
  sighting.watched = 1min;
  const Conclusion conclusion = Conclude(sighting, {});
  EXPECT_EQ(conclusion.status, kOk);
  EXPECT_THAT(conclusion.not_judged, Contains(HasSubstr("Without the past")));
}

// What `check` finds in ten seconds, twenty minutes into a simulation.
class CheckJudges : public testing::Test {
 protected:
  CheckJudges() { sim.options.interval = 1s; }

  std::vector<std::string> Found() {
    std::vector<Snapshot> snapshots;
    sim.tamper = [&](const Snapshot& snapshot) { snapshots.push_back(snapshot); };
    sim.Run(20min + 15s).tamper = {};
    RecordedPast past(snapshots);
    RuleOptions brief = sim.options;
    brief.window = 15s;
    LateStart late(snapshots, past, brief, sim.began() + 20min);
    late.look_back = 1h;
    Judges judges(sim.options, brief.window);
    Report report;
    late.observe = [&](const Snapshot& snapshot) { report = judges.Judge(snapshot).report; };
    late.RunTo(10s);
    std::vector<std::string> found;
    for (const Alert& alert : report.alerts) {
      if (alert.phase == AlertPhase::kFiring) found.push_back(TagOf(alert));
    }
    return found;
  }

  Simulation sim;
  SimTopic& orders = sim.Topic("orders");
};

TEST_F(CheckJudges, NameAStallThatADaemonWouldStillWaitOn) {
  sim.Group("billing").PoisonAt(19min);
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("KafkaPartitionStuck")));
}

TEST_F(CheckJudges, DoNotCallSlowBatchesStuck) {
  sim.Group("billing", {.members = 1, .fetch_size = 500}).SpeedAt(3min, 8);
  EXPECT_THAT(Found(), ElementsAre("KafkaLagGrowing:slow_consumers"));
}

TEST_F(CheckJudges, AwaitTheSessionOfAMemberThatWasReplacedWithoutAWord) {
  SimGroup& group = sim.Group("billing");
  sim.At(19min + 28s, [&] { group.Restart(0, PodExit::kKill, 2s, true); });
  EXPECT_THAT(Found(), testing::IsEmpty());
}

TEST_F(CheckJudges, NameARebalanceThatOutlastsAnySession) {
  SimGroup& group = sim.Group("billing").HangAt(18min, 0);
  sim.At(18min + 10s, [&] { group.Start(100); });
  EXPECT_THAT(Found(), ElementsAre("KafkaConsumerRebalanceStuck:busy_member"));
}

TEST_F(CheckJudges, PassARolloutThatMovedToAnotherTopic) {
  sim.Topic("orders-v2");
  SimGroup& group =
      sim.Group("billing", {.topics = {"orders", "orders-v2"}, .subscriptions = {{"orders"}}});
  for (int pod = 0; pod < 3; ++pod) {
    sim.At(12min + (pod * 1min), [&group, pod] {
      group.Subscribe(pod, {"orders-v2"});
      group.Restart(pod, PodExit::kClean, 5s, true);
    });
  }
  EXPECT_THAT(Found(), testing::IsEmpty());
}

}  // namespace
}  // namespace lagwatch
