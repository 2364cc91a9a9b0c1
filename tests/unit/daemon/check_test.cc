#include <gmock/gmock.h>

#include "daemon/check/status.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using enum CheckStatus;
using testing::Contains;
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

}  // namespace
}  // namespace lagwatch
