// Tells a small lag at rest from records that wait. A transaction's marker takes an offset that
// nobody reads, and some clients commit their last record's own offset.
#pragma once

#include "model/rule_state.h"

namespace lagwatch {

// A small lag at first sight is taken for markers.
void SeeMarkersFirst(CommitMemory& commit, bool has_members);

// Call it with `commit.offset` already new, and `commit.end` still the previous end.
void FollowMarkers(CommitMemory& commit, bool changed, Offset end, const PartitionMemory& log);

}  // namespace lagwatch
