// Checks what was read from disk for all that the rules and outputs rely on when they index: the
// order of lists that are searched or walked in step, and partitions' numbers. A checksum does not
// prove that, since an export may come from anybody. Each throws JournalError.
#pragma once

#include "journal/packing.h"
#include "model/incident.h"

namespace lagwatch {

void Validate(const Checkpoint& checkpoint);
void Validate(const SnapshotDelta& delta);
void Validate(const Incident& incident);

// Brings numbers, times and durations within bounds that the rules' arithmetic is safe with. Those
// are not refused, since a client may commit any offset, and a topic may have any retention.
void Clamp(Checkpoint& checkpoint);
void Clamp(Incident& incident);
// Nothing, if all are within bounds already.
std::optional<Snapshot> Clamped(const Snapshot& snapshot);

}  // namespace lagwatch
