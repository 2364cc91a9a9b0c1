// Why a group falls behind while its commits move.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/causes/cause.h"
#include "rules/detectors/progress.h"
#include "rules/detectors/records.h"

namespace lagwatch {

// The few partitions that hold most of the lag, ascending. Empty if it is spread over the topic.
std::vector<const PartitionFacts*> HotPartitionsOf(const TopicFacts& topic);

struct HotCause {
  Cause cause = Cause::kUnknown;
  double hot_rate = 0;  // Records a second on each hot partition, and on each other one.
  double usual_rate = 0;
  std::int64_t others_late = 0;  // Other partitions that are late too, with their smaller backlogs.
};

HotCause CauseOfHot(const GroupFacts& group, const TopicFacts& topic,
                    const std::vector<const PartitionFacts*>& hot);

struct DeclineCause {
  Cause cause = Cause::kUnknown;
  std::optional<Baseline> before;
  bool after_rollout = false;      // Members were replaced as it began.
  const Rewind* rewind = nullptr;  // kRewindLoop.
};

DeclineCause CauseOf(const GroupFacts& group, const TopicFacts& topic, const Decline& decline);

// Why a share group discards records: by the greater part of them.
Cause CauseOf(const Discards& discards);

// How many members would keep up at their present speed, with no cap. Known only while they are
// working flat out.
std::optional<std::int32_t> MembersToKeepUp(const TopicFacts& topic);

}  // namespace lagwatch
