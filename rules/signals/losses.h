// Counts the records that a group read, skipped, or lost to retention.
#pragma once

#include "rules/signals/commits.h"

namespace lagwatch {

// Forgets a loss or a skip a window after it.
void FadeLosses(const GroupView& view, GroupTopicMemory& memory);

// Counts what a move passed as read, or as skipped if nobody can have read it. Call it before the
// memory takes the move.
void CountConsumption(const GroupView& view, const TopicView& topic, const PartitionView& partition,
                      const Move& move);

// For a new reading of a commit that has no new end offset beside it. If it follows a hole, or the
// end is unknown, an advance is taken as read. Left for later, it would look like one poll's move.
void TakeUnseenAdvance(const GroupView& view, const TopicView& topic,
                       const PartitionView& partition);

// Counts what the log start has passed, once a second reading of the commit confirms it.
void FollowLogStart(const GroupView& view, const TopicView& topic, const PartitionView& partition);

}  // namespace lagwatch
