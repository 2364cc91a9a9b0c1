// Writes down what the rules made of one group: its figures and its verdict.
#pragma once

#include "model/report.h"
#include "rules/facts.h"

namespace lagwatch {

// As it is if no alert overrules it.
GroupReport ReportOf(const GroupFacts& group);

// Lets a pending or firing alert speak in the group's report.
void ApplyAlert(const Alert& alert, GroupReport& report);

}  // namespace lagwatch
