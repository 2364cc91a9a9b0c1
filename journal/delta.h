// A snapshot as its changes from the one before. What changes in every cycle, the offsets and
// their times, goes into columns of small numbers, which compress well.
#pragma once

#include <cstdint>
#include <vector>

#include "model/snapshot.h"

namespace lagwatch {

struct SnapshotDelta {
  // The snapshot, with only those topics and groups whose shape is new, and those without their
  // offsets and times.
  Snapshot head;
  std::vector<Name> gone_topics;
  std::vector<Name> gone_groups;
  // For every topic, then every group, in order.
  std::vector<std::int64_t> marks;    // Counts, and whether each value is absent, the same or new.
  std::vector<std::int64_t> times;    // Each new time, less the last one written.
  std::vector<std::int64_t> offsets;  // Each new offset, less its value in the snapshot before.
  bool same_unwatched = false;        // The head lacks them, since they are as before.
};

SnapshotDelta Subtract(const Snapshot& now, const Snapshot& before);

// Throws JournalError if the delta does not fit.
Snapshot Add(const Snapshot& before, SnapshotDelta delta);

}  // namespace lagwatch
