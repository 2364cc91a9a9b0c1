// Says how a member left. Kafka records no reason, so this goes by the silence before it: how long
// the member had committed nothing while records waited.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/facts.h"
#include "rules/signals/view.h"

namespace lagwatch {

enum class Exit : std::uint8_t {
  kLeft,     // It said goodbye, or nothing shows that it did not.
  kLost,     // Its session ran out.
  kEvicted,  // It did not poll within max.poll.interval.ms.
  kFenced,   // Another process took its group.instance.id.
};

// Fills in `silence` and `fruitless`, for a member that is leaving now.
void MeasureSilence(const GroupView& view, Departure& gone);

Exit ExitOf(const Departure& gone, const Cycle& cycle);

// Its session timeout. Under KIP-848 the broker sets that.
std::optional<Duration> SessionOf(const Departure& gone, const Cycle& cycle);

// Whether it lasted so short a time, or went in such a way, that it must have failed.
bool HasFailed(const Departure& gone, const Cycle& cycle);

// The members that failed while they had that partition, since its present wait began.
std::vector<const Departure*> FailuresAt(const GroupFacts& group, const TopicFacts& topic,
                                         const PartitionFacts& partition);

}  // namespace lagwatch
