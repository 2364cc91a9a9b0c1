// Joins what a group's past has taught with what lagwatch knew already. That is a poll or two, or
// a journal from before a long stop, whose habits and norms reach further back than the past does.
#pragma once

#include <vector>

#include "rules/cycle.h"
#include "rules/past/beginning.h"

namespace lagwatch {

// The memory with which to begin the group's past.
GroupMemory SeedOf(const Cycle& cycle, const GroupMemory& live, const GroupPast& past,
                   const Beginning& beginning);

// Makes `live` the memory that the past has left in `recalled`. Counters stay as they were
// published, and alerts that have fired keep firing.
void MergeRecalled(const Cycle& cycle, const GroupPast& past, const Beginning& beginning,
                   RuleState recalled, GroupMemory& live, std::vector<TopicMemory>& logs);

}  // namespace lagwatch
