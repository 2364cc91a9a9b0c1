// Learns whether a group is alive, commits without joining, stops and returns as a habit, or was
// one pod's own.
#pragma once

#include "rules/signals/commits.h"

namespace lagwatch {

// As configured, or as learnt.
inline Expect ExpectOf(const Policy& policy, const Life& life) {
  // One comeback is enough for a group that has been away for longer than it has ever run.
  const bool habit = life.comebacks >= (life.ran_for < life.absence ? 1 : kHabitComebacks);
  return policy.expect == Expect::kAuto && habit ? Expect::kIntermittent : policy.expect;
}

inline Duration MaxIdleOf(const Cycle& cycle, const Policy& policy) {
  return policy.max_idle.value_or(cycle.Of(kMaxIdle));
}

void FollowLife(const GroupView& view, const Moves& moves);

}  // namespace lagwatch
