// Follows each group's members and rebalances. docs/rebalances.md says what each source tells.
#pragma once

#include "rules/signals/view.h"

namespace lagwatch {

// Takes in what polling and the offsets topic tell, and counts nothing twice. Call it after the
// group's commits, whose waits say how silent a member was.
void FollowMembership(const GroupView& view, std::optional<Duration> commit_gap);

// How far back rebalances are counted.
Duration HorizonOf(const Cycle& cycle, const MembershipState& state);
// Likewise, for a loop that ends with that departure, or has none.
Duration HorizonOf(const Cycle& cycle, const Departure* last);

// Whether the group was out of sight so lately that a loop may not have shown again yet.
inline bool MayHideLoop(const Cycle& cycle, const MembershipState& state) {
  return state.resumed_at && cycle.now() - *state.resumed_at < cycle.Of(kLoopShowsWithin);
}

// When the member was handed a partition that it still has, as far as the timeline reaches.
std::optional<Time> OwnedSince(const MembershipHistory& history, const Member& member,
                               const Name& topic, PartitionId partition);

}  // namespace lagwatch
