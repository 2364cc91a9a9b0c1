// The alert state machine, on findings that are given to it.
#include "rules/incidents/alerts.h"

#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::ElementsAre;
using testing::Field;

TEST(PendingAlert, IsHiddenByAFiringOneThoughItsOwnSymptomHasFaded) {
  const auto policy = std::make_shared<const Policy>();
  const Name orders("orders");
  std::vector<AlertMemory> memory;
  const auto shown = [&](std::vector<Finding> findings) {
    for (Finding& finding : findings) {
      finding.policy = policy;
      finding.explanation.emplace();
    }
    std::vector<Alert> out;
    UpdateAlerts(memory,
                 {.group = Name("billing"),
                  .observed = 10s,
                  .findings = std::move(findings),
                  .policy = policy,
                  .topics = {{orders, policy}}},
                 {.snapshot = {}, .options = {}, .state = {}}, out);
    return out;
  };
  Finding decline = {
      .kind = kLagGrowing, .topic = orders, .condition = Condition::kBad, .wait = 5min};
  EXPECT_THAT(shown({decline}), ElementsAre(Field(&Alert::phase, AlertPhase::kPending)));
  decline.condition = Condition::kUnknown;
  EXPECT_THAT(shown({decline}), ElementsAre(Field(&Alert::phase, AlertPhase::kPending)));
  EXPECT_THAT(shown({decline, {.kind = kRebalanceLoop, .condition = Condition::kBad}}),
              ElementsAre(Field(&Alert::kind, kRebalanceLoop)));
}

class AdoptedLoop : public testing::Test {
 protected:
  // Whether it fires after so many cycles in which the group is not proven well.
  bool FiresAfter(int cycles, std::vector<Finding> findings, bool waiting = false) {
    for (Finding& finding : findings) {
      finding.policy = policy;
      finding.explanation.emplace();
    }
    std::vector<Alert> out;
    for (int i = 0; i < cycles; ++i) {
      watched += 10s;
      out.clear();
      UpdateAlerts(memory,
                   {.group = Name("billing"),
                    .observed = 10s,
                    .findings = findings,
                    .aftermath = {{.longest_wait = waiting ? watched - 10s : 0s}},
                    .policy = policy},
                   {.snapshot = {}, .options = {}, .state = {}}, out);
    }
    return !out.empty() && out[0].kind == kRebalanceLoop && out[0].phase == AlertPhase::kFiring;
  }

  const Finding hung = {.kind = kMemberHung, .condition = Condition::kBad, .wait = 5min};
  const std::shared_ptr<const Policy> policy = std::make_shared<const Policy>();
  Duration watched{};
  std::vector<AlertMemory> memory = {{.alert = {.kind = kRebalanceLoop,
                                                .severity = Severity::kCritical,
                                                .phase = AlertPhase::kFiring,
                                                .fired_at = Time{}},
                                      .adopted_until = Time{}}};
};

TEST_F(AdoptedLoop, OutlivesASymptomThatShowsForOnePoll) {
  EXPECT_TRUE(FiresAfter(1, {hung}));
  EXPECT_TRUE(FiresAfter(10, {}));
}

TEST_F(AdoptedLoop, GivesWayToASymptomThatHasLasted) {
  EXPECT_TRUE(FiresAfter(30, {hung}));
  EXPECT_FALSE(FiresAfter(5, {hung}));
}

TEST_F(AdoptedLoop, HoldsWhileRecordsHaveWaitedForTheWholeWatch) {
  EXPECT_TRUE(FiresAfter(35, {hung}, true));
  EXPECT_TRUE(FiresAfter(10, {}, true));
  EXPECT_FALSE(FiresAfter(1, {}));
}

}  // namespace
}  // namespace lagwatch
