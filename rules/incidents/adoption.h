// Takes up the alerts that Alertmanager has from an earlier lagwatch, or from one beside this.
//
// An adopted alert fires as it did, under the same labels, until this process sees otherwise.
#pragma once

#include "rules/cycle.h"

namespace lagwatch {

// Adopts the alerts that this process could have raised with exactly those labels, and keeps those
// whose subject has yet to be seen. Call it in each cycle, before the groups are followed.
void AdoptAlerts(RuleState& state, const Cycle& cycle);

// Adds an alert that has been notified. Any from the group's past that it speaks for are dropped.
void AddFiring(const Cycle& cycle, AlertMemory firing, GroupMemory& group);

}  // namespace lagwatch
