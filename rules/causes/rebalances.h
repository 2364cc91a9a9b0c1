// Why a group keeps rebalancing, or cannot finish.
#pragma once

#include <vector>

#include "rules/causes/cause.h"
#include "rules/detectors/members.h"

namespace lagwatch {

// The loop must have at least one event.
Cause CauseOf(const GroupFacts& group, const Loop& loop);

struct EndlessRebalanceCause {
  Cause cause = Cause::kUnknown;
  std::vector<const Member*> holding;  // KIP-848 members that keep partitions they should give up.
};

EndlessRebalanceCause CauseOfEndlessRebalance(const GroupFacts& group);

Cause CauseOf(const Storm& storm);

}  // namespace lagwatch
