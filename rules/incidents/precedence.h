// The one table of which alerts tell of the same incident, and which tells it best.
#pragma once

#include <optional>

#include "rules/incidents/finding.h"

namespace lagwatch {

// Among alerts about a group's progress, the higher is the more specific. 0 stands alone.
int RankOf(AlertKind kind);

// Whether a firing alert of the first kind makes one of the second needless, on the same topic.
bool Covers(AlertKind firing, AlertKind other);

// Whether they tell of one incident. Alerts that stand alone do only on exactly one topic.
bool SameIncident(const Alert& alert, const Finding& finding);

// Whether the alert ends only once the group has caught up, and not as soon as its symptom does.
bool AwaitsRecovery(AlertKind kind);

// Alerts on one track are names for one symptom, and share a pending clock.
AlertKind TrackOf(AlertKind kind);

// The kind, or the next vaguer one that is switched on. Absent if there is none.
std::optional<AlertKind> EnabledKind(AlertKind kind, const Policy& policy);

}  // namespace lagwatch
