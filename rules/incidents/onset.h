// When the trouble behind an alert began, and the rollout that may have had a part in it.
#pragma once

#include <optional>

#include "rules/facts.h"
#include "rules/incidents/finding.h"

namespace lagwatch {

// The earliest sign of a finding: its own `since`, a wait that still lasts, or the last time at
// which the delay was usual.
std::optional<Time> OnsetOf(const GroupFacts& group, const Finding& finding);

// The rollout that brought all the present members, if one was seen to.
std::optional<Rollout> LastRolloutOf(const GroupFacts& group);

}  // namespace lagwatch
