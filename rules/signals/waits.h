// Times how long records have waited on each partition with no progress.
//
// Rebalances, restarts and missing owners never stop these clocks. Only two things do: nobody may
// read the records, or the group is getting on with other work.
#pragma once

#include <vector>

#include "rules/signals/commits.h"

namespace lagwatch {

// Call it for each new reading of a commit, before its memory takes the move.
void FollowWait(const GroupView& view, const PartitionView& partition, const Move& move);

// Says that what looked like progress in this long was none.
void BackdateWait(CommitMemory& commit, Duration time);

// By IndexOf each owner: whether it is working through a backlog, and its total is falling.
std::vector<bool> DrainingOwners(const GroupView& view);

// Advances `stalled_for`, the part of each wait in which somebody should have read the records.
void FollowStalls(const GroupView& view, const std::vector<bool>& draining);

}  // namespace lagwatch
