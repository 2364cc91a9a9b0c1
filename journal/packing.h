// The two kinds of record as MessagePack. journal/state_schema.cc and journal/snapshot_schema.cc
// give their fields' tags. They are written in the newest format, and read in any.
#pragma once

#include <string>
#include <string_view>

#include "journal/delta.h"
#include "journal/journal.h"

namespace lagwatch {

struct Checkpoint {
  RecordedSettings settings;
  RuleState state;  // Before the segment's first snapshot.
  Runs runs;
};

std::string Pack(const Checkpoint& checkpoint);
std::string Pack(const SnapshotDelta& delta);

// Any bytes are safe. They throw JournalError for those that are not such a value.
Checkpoint UnpackCheckpoint(std::string_view bytes);
SnapshotDelta UnpackDelta(std::string_view bytes);

}  // namespace lagwatch
