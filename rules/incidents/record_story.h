// The part of an incident's record that its alerts tell: what fired, why, where, and how it ended.
#pragma once

#include <span>

#include "model/incident.h"
#include "rules/cycle.h"

namespace lagwatch {

// `alerts` are all of the incident's that fire or have just resolved. `group` is null if it has no
// group, or the report lacks it. Returns whether an alert or a cause is new, or an alert has ended.
bool RecordStory(const Cycle& cycle, std::span<Alert* const> alerts, const GroupReport* group,
                 Incident& incident);

// Ends an incident whose alerts resolved after its record was last saved, and before this process
// took it up. Returns whether it did.
bool CloseAsResolved(std::span<const Alert> resolved, Incident& incident);

}  // namespace lagwatch
