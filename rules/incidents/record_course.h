// The part of an incident's record that its group's figures tell: lag and delay over time, and what
// the members did.
#pragma once

#include "model/incident.h"
#include "rules/cycle.h"

namespace lagwatch {

// Adds this cycle. The first call takes the time since the onset from the group's history.
void RecordCourse(const Cycle& cycle, const GroupReport& group, Incident& incident);

}  // namespace lagwatch
