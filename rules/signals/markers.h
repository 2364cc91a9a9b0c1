// Tells a small lag at rest from records that wait. A transaction's marker takes an offset that
// nobody reads, and some clients commit their last record's own offset.
#pragma once

#include "model/rule_state.h"
#include "rules/cycle.h"

namespace lagwatch {

// A small lag at first sight is taken for markers.
void SeeMarkersFirst(CommitMemory& commit, bool has_members);

// Call it with `commit.offset` already new, and `commit.end` still the previous end.
void FollowMarkers(CommitMemory& commit, bool changed, Offset end, const PartitionMemory& log);

// Whether the partition has shown a transaction, or its commit always trails as behind a marker.
inline bool HasMarkers(const CommitMemory& commit, const PartitionMemory& log) {
  return log.transactional || (commit.least_lag > 0 && commit.least_lag <= kMostMarkers);
}

// Whether nothing has come for `quiet`. The newest records are left out: a consumer gets until its
// next commit to pass an aborted tail with them.
bool HasStoppedGrowing(const Cycle& cycle, const CommitMemory& commit, const PartitionMemory& log,
                       Duration quiet);

// A read_committed consumer commits nothing for aborted records, and only reading them would tell.
inline bool MayBeAborted(const Cycle& cycle, const CommitMemory& commit, const PartitionMemory& log,
                         Duration quiet) {
  return HasMarkers(commit, log) && HasStoppedGrowing(cycle, commit, log, quiet);
}

}  // namespace lagwatch
