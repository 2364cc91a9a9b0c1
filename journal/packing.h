// The model as MessagePack. A struct is an array of its fields, in order. A reader leaves fields
// that it does not get at their defaults, so the schema grows by adding fields at the end.
#pragma once

#include <string>
#include <string_view>

#include "journal/delta.h"
#include "journal/journal.h"

namespace lagwatch {

struct Checkpoint {
  RecordedSettings settings;
  RuleState state;  // Before the segment's first snapshot.
};

std::string Pack(const Checkpoint& checkpoint);
std::string Pack(const SnapshotDelta& delta);

// Any bytes are safe. They throw JournalError for those that are not such a value.
Checkpoint UnpackCheckpoint(std::string_view bytes);
SnapshotDelta UnpackDelta(std::string_view bytes);

}  // namespace lagwatch
