// Follows what becomes of a share group's records: accepted, delivered again, or archived.
#pragma once

#include "rules/signals/view.h"

namespace lagwatch {

void FollowDeliveries(const GroupView& view);

// The record that keeps coming back on a partition, or null.
inline const FailingRecord* ReturningRecordOf(const Group& group, const Name& topic,
                                              PartitionId partition) {
  if (group.deliveries.empty()) return nullptr;
  const FailingRecord* record = MostDelivered(group, topic, partition);
  return record != nullptr && record->deliveries >= kReturnsAfter ? record : nullptr;
}

}  // namespace lagwatch
