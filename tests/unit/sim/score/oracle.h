// Holds lagwatch's verdicts and alerts for one group against the group's true condition.
#pragma once

#include <string>
#include <vector>

#include "tests/unit/sim/score/condition.h"

namespace lagwatch::score {

enum class Check : std::uint8_t {
  kSilentOutage,
  kSilentDecline,
  kUnprovenHealth,
  kEarlyResolve,
  kLateResolve,
  kFalseAlarm,  // This and the next are for healthy days.
  kChurnNotHealthy,
};
inline constexpr int kChecks = static_cast<int>(Check::kChurnNotHealthy) + 1;

std::string_view ToString(Check check);

struct Breach {
  Check check;
  Duration at;
  std::string detail;
};

// Whether it is a warning or a page that is firing for the group.
bool Covers(const Alert& alert, const Name& group);

class Oracle {
 public:
  Oracle(const Simulation& sim, const SimGroup& group, Duration usual_delay = {});

  // Call it whenever a poll is due. `disturbed` says that a fault or a restart loop is going on,
  // whether or not it delays any record.
  void Observe(bool disturbed);

  const std::vector<Breach>& breaches() const { return breaches_; }  // The first of each check.
  const TrueCondition& condition() const { return condition_; }
  bool alert_was_owed() const { return alert_was_owed_; }
  // The group has been well for so long that its alerts must have ended.
  bool settled() const;

 private:
  using Topic = TrueCondition::Topic;

  bool IsOn(AlertKind kind) const { return sim_.policy[kind].enabled; }
  Duration Slack() const;
  bool CanTellStandstill(const Topic& topic) const;
  bool IsOutage(const Topic& topic) const;
  bool IsDecline(const Topic& topic) const;
  bool IsStalled(const Topic& topic) const;
  bool IsLate(const Topic& topic) const;
  void Fail(Check check, std::optional<std::size_t> topic);

  const Simulation& sim_;
  const SimGroup& group_;
  TrueCondition condition_;
  std::vector<bool> told_of_;  // By topic: at the last report, an alert was about it.
  bool alert_was_owed_ = false;
  Duration well_for_{};
  std::vector<Breach> breaches_;
};

}  // namespace lagwatch::score
