// Follows each commit from one reading to the next, and says what is progress: a commit above the
// highest so far, or any advance after a single reset.
#pragma once

#include "rules/signals/view.h"

namespace lagwatch {

// What one reading showed of a commit.
struct Move {
  Offset to = 0;         // The commit now.
  bool first = false;    // It is the partition's first.
  bool changed = false;  // It differs from the last reading.
  bool progress = false;
};

// What one reading showed of a group's commits.
struct Moves {
  bool changed = false;
  bool progress = false;
};

// Takes in the group's commits, if they are a new reading. Each partition's losses, rhythm, markers
// and wait follow along.
Moves FollowCommits(const GroupView& view);

// The partition's rewind, if its commit keeps going back.
const Rewind* RewindLoopOf(const GroupTopicMemory& memory, PartitionId partition);

}  // namespace lagwatch
