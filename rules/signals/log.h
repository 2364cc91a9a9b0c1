// Remembers how each partition's offsets and replicas moved, within a memory budget.
#pragma once

#include <optional>

#include "rules/cycle.h"

namespace lagwatch {

void FollowLogs(RuleState& state, const Cycle& cycle);

// Sets the input rate from the last window's ends. Call it whenever they change.
void MeasureInput(PartitionMemory& partition, Duration window);

// The end offset at a past time, interpolated. Before the history began, its first value.
Offset EndAt(const PartitionMemory& partition, Time time);

// The last reading of the end at or before a time. Before the history began, its first one.
const Reading& ReadingAt(const PartitionMemory& partition, Time time);

// The records that the topic received between two times.
std::int64_t WrittenIn(const TopicMemory& topic, Time from, Time to);

// When the record at an offset was written, as far as the end offsets tell.
struct WriteBracket {
  std::optional<Time> after;  // Absent if the record is older than the history.
  Time by;
  Offset end = 0;   // The end offset at `by`.
  double rate = 0;  // Records a second between the two times.
};
std::optional<WriteBracket> BracketOf(const PartitionMemory& partition, Offset offset);

}  // namespace lagwatch
