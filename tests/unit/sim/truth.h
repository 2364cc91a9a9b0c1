// What really waits for a simulated group, whatever lagwatch makes of it.
#pragma once

#include "tests/unit/sim/group.h"

namespace lagwatch {

// Markers and aborted records at the end of the log count for nothing here.
struct PartitionTruth {
  std::int64_t waiting = 0;  // Records that the commit does not cover.
  std::int64_t unread = 0;   // Records that have not been handled either.
  Duration age{};            // Of the oldest that waits.
  Duration delay{};          // Of the oldest that is unread.
};

inline PartitionTruth TruthOf(const SimGroup& group, const SimGroup::Cursor& cursor, Time now) {
  const SimPartition& log = group.LogOf(cursor);
  const Offset resume = std::max(group.ResumeOffset(cursor), log.start);
  const Offset position = std::max(cursor.position, log.start);
  PartitionTruth truth = {.waiting = std::max<Offset>(0, log.readable_end() - resume),
                          .unread = std::max<Offset>(0, log.readable_end() - position)};
  if (truth.waiting > 0) truth.age = now - log.ReadableAt(resume);
  if (truth.unread > 0) truth.delay = now - log.ReadableAt(position);
  return truth;
}

}  // namespace lagwatch
