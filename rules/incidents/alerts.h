// The alert state machine: pending, firing and resolved, with one notification for one incident.
//
// An alert that is ripe fires unless one that is already firing tells of the same incident, at
// least as loudly. It waits for a better name, but never for longer than kMostDeferral. It ends
// when its symptom has and, if it is about progress, the group has recovered.
#pragma once

#include <vector>

#include "rules/cycle.h"
#include "rules/incidents/finding.h"

namespace lagwatch {

// Advances the alerts by the findings, and adds them to `out`, those just resolved among them.
void UpdateAlerts(std::vector<AlertMemory>& alerts, const Findings& findings, const Cycle& cycle,
                  std::vector<Alert>& out);

// Adds the alerts to `out` as they are, for when nothing is known.
void HoldAlerts(const std::vector<AlertMemory>& alerts, std::vector<Alert>& out);

// Adds the firing alerts to `out` as resolved, for when their subject is gone.
void ResolveAlerts(std::vector<AlertMemory> alerts, Time now, std::vector<Alert>& out);

// Marks the firing alerts as unconfirmed, until UpdateAlerts sees that they still hold.
void DoubtAlerts(std::vector<AlertMemory>& alerts);

}  // namespace lagwatch
