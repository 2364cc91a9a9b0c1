// Gives a group the memory that it would have, had lagwatch watched its past.
//
// The same signals, detectors and alerts run over that past as over the present, so a lagwatch that
// starts late needs no rules of its own.
#pragma once

#include "rules/cycle.h"

namespace lagwatch {

// Takes in the snapshot's pasts. Call it after the logs have been followed, and before the groups.
void RecallPasts(RuleState& state, const Cycle& cycle);

}  // namespace lagwatch
