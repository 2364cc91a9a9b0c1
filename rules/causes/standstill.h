// Why partitions stand still.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/causes/cause.h"
#include "rules/detectors/progress.h"

namespace lagwatch {

// What singles out a record.
enum class RecordEvidence : std::uint8_t {
  kNone,
  kOwnerAdvances,     // Its owner gets on with its other partitions.
  kSuccessiveOwners,  // It has had several owners, and none got past it.
  kOtherGroups,       // Other groups stand at the same offset.
  kReturns,           // A share group is given it again and again.
};

struct StandstillCause {
  Cause cause = Cause::kUnknown;
  RecordEvidence record = RecordEvidence::kNone;  // kPoisonRecord.
  const Departure* evicted = nullptr;             // kPollTimeout.
  const Member* stranger = nullptr;  // kMixedSubscriptions: who asked for other topics.
  const Rewind* rewind = nullptr;    // kRewindLoop.
  // kNoMembers: the group has been away for long enough to count as stopped, or just was.
  bool absent = false;
};

// Whether a partition that is owed a commit stands only because its owner is busy with others.
bool WaitsItsTurn(const GroupFacts& group, const TopicFacts& topic, const PartitionFacts& worst);

StandstillCause CauseOf(const GroupFacts& group, const TopicFacts& topic,
                        const Standstill& standstill);

}  // namespace lagwatch
