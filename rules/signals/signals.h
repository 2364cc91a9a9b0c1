// Runs a group's signals over one snapshot, each after those that it depends on.
#pragma once

#include <cstddef>
#include <vector>

#include "rules/facts.h"

namespace lagwatch {

// What the groups of one cycle share.
struct SignalBudget {
  std::size_t most_samples = kMostPoints;
  std::vector<AgeQuery> queries;          // For groups that can raise an alert.
  std::vector<AgeQuery> dormant_queries;  // For the rest.
};

// Advances the group's memory, and returns what is now known. The facts point into the memory and
// the snapshot.
GroupFacts FollowGroup(const Cycle& cycle, const Group& group, GroupMemory& memory,
                       SignalBudget& budget);

}  // namespace lagwatch
