// Judges the snapshots of a look at two windows.
//
// The configured window is what a daemon would use, and tells a loop of five minutes from a stall.
// A look cannot wait that long for trouble that has only just begun, so a short window does that.
#pragma once

#include <optional>

#include "daemon/publication.h"
#include "model/rule_state.h"

namespace lagwatch {

class Judges {
 public:
  // With a `short_window` that is no shorter than the configured one, there is only one judge.
  Judges(RuleOptions rules, Duration short_window);

  // Each group is as the judge that knows more of it has it.
  Publication Judge(Snapshot snapshot);

 private:
  RuleOptions rules_;
  RuleState state_;
  std::optional<RuleOptions> short_rules_;
  RuleState short_state_;
};

}  // namespace lagwatch
