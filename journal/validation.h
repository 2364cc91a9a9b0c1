// Checks what was read from disk for all that the rules and outputs rely on when they index: the
// order of lists that are searched or walked in step, and partitions' numbers. A checksum does not
// prove that, since an export may come from anybody. Each throws JournalError.
#pragma once

#include "journal/packing.h"

namespace lagwatch {

void Validate(const Checkpoint& checkpoint);
void Validate(const SnapshotDelta& delta);

}  // namespace lagwatch
