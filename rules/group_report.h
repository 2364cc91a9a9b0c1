// Writes down what the rules made of one group: its figures and its verdict.
#pragma once

#include <span>

#include "rules/progress.h"

namespace lagwatch {

// All but the verdict and the problems that alerts name.
GroupReport FiguresOf(const GroupProgress& group);

// What the verdict is if no alert overrules it.
void JudgeQuietGroup(const GroupProgress& group, GroupReport& report);

// Lets the group's pending and firing alerts speak in its report.
void ApplyAlerts(std::span<const AlertMemory> alerts, GroupReport& report);

}  // namespace lagwatch
