// A lagwatch that starts with no state in the middle of a run of snapshots, and looks back.
#pragma once

#include <functional>
#include <string>

#include "collectors/look_back/pass.h"
#include "rules/engine.h"
#include "tests/unit/sim/recorded_past.h"

namespace lagwatch {

class LateStart {
 public:
  // Its first snapshot is the first one at or after `at`.
  LateStart(std::span<const Snapshot> snapshots, RecordedPast& past, RuleOptions options, Time at);

  // Until it has watched for this long in all, or the snapshots end.
  LateStart& RunTo(Duration time);

  // Warnings and pages.
  std::vector<Alert> firing() const;
  const std::vector<Alert>& fired() const { return fired_; }
  const std::vector<Alert>& resolved() const { return resolved_; }
  const Report& report() const { return report_; }
  const PastOutcome& outcome() const { return outcome_; }

  Duration look_back;
  PastBudget budget = {.bytes = std::int64_t{256} << 20U};
  std::vector<ActiveAlert> active_alerts;  // For its next snapshot.
  std::function<void(const Snapshot&)> observe;
  RuleState state;

 private:
  void LookBackFrom(const Snapshot& snapshot);
  void Take(Snapshot snapshot);

  std::span<const Snapshot> snapshots_;  // Those that are still to come.
  RecordedPast& past_;
  RuleOptions options_;
  Time began_;
  std::optional<LookBack> found_;
  PastOutcome outcome_;
  Report report_;
  std::vector<Alert> fired_;
  std::vector<Alert> resolved_;
};

}  // namespace lagwatch
