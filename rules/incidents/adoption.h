// Takes up the alerts that Alertmanager has from an earlier lagwatch, or from one beside this.
//
// An adopted alert fires as it did, under the same labels, until this process sees otherwise.
#pragma once

#include "rules/cycle.h"
#include "rules/incidents/finding.h"

namespace lagwatch {

// Adopts the alerts that this process could have raised with exactly those labels, and keeps those
// whose subject has yet to be seen. Call it in each cycle, before the groups are followed.
void AdoptAlerts(RuleState& state, const Cycle& cycle);

// An adopted alert is found again once one of its symptoms has lasted for long enough to fire. From
// then on it ends as this process's own would. A symptom that only flashes up teaches nothing.
void NoteFoundAgain(const Findings& findings, std::vector<AlertMemory>& alerts);

// Until then, it holds for as long as this process could have missed its symptom.
bool MayHoldUnseen(const Cycle& cycle, const Findings& findings, const AlertMemory& memory);

// And a group that is not proven well is enough to confirm it.
bool IsStillUnwell(const Findings& findings, const AlertMemory& memory);

// Adds an alert that has been notified. Any from the group's past that it speaks for are dropped.
void AddFiring(const Cycle& cycle, AlertMemory firing, GroupMemory& group);

}  // namespace lagwatch
