// The rules' one entry point. Pure: no I/O, clock or thread, so the same snapshots give the same
// alerts live, in a test and in a replay.
#pragma once

#include "model/report.h"
#include "model/rule_options.h"
#include "model/rule_state.h"
#include "model/snapshot.h"

namespace lagwatch {

// Advances `state` by one snapshot, and judges it. Time that passed unseen counts for nothing.
Report Evaluate(RuleState& state, const Snapshot& snapshot, const RuleOptions& options);

}  // namespace lagwatch
