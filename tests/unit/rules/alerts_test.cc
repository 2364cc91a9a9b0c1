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

}  // namespace
}  // namespace lagwatch
