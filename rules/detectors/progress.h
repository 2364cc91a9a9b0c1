// Symptoms of a group that is not getting through its records. They are judged from offsets and
// time alone: who owns a partition, and what the members are doing, is for the causes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/condition.h"
#include "rules/facts.h"

namespace lagwatch {

struct Standstill {
  Condition condition = Condition::kClear;
  std::vector<const PartitionFacts*> partitions;  // Ascending.
  const PartitionFacts* worst = nullptr;          // The one that stopped first.
  std::int64_t backlog = 0;
  bool maybe_aborted = false;  // What waits could be the records of an aborted transaction.
};

// Finds partitions on which records have waited, with no progress, for longer than the group's
// patience.
Standstill DetectStandstill(const GroupFacts& group, const TopicFacts& topic,
                            const RuleSettings& settings);

struct Decline {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::int64_t from = 0;  // If it is rising: the floor this long ago.
  Duration over{};
  bool easing = false;  // It is below its recent high.
  bool level = false;   // It has stopped rising, far above the group's norm.
};

// Finds a delay that keeps rising while commits move. Sawtooths, bursts that are being drained and
// shrinking backlogs do not raise the floor for long. It lingers until the delay is near its norm.
Decline DetectDecline(const GroupFacts& group, const TopicFacts& topic,
                      const RuleSettings& settings);

struct Stop {
  Condition condition = Condition::kClear;
  bool established = false;  // It had run for long enough to be a service.
  std::int64_t backlog = 0;
  std::vector<const TopicFacts*> topics;  // On which records wait.
};

// Finds a group with no member and no commit while records wait.
Stop DetectStop(const GroupFacts& group, const RuleSettings& settings);

struct OverLimit {
  Condition condition = Condition::kClear;
  Duration wait{};
  bool too_old = false;  // Over `max_delay`, and not only over `max_lag`.
};

// Compares the backlog with the user's own limits.
OverLimit DetectOverLimit(const GroupFacts& group, const TopicFacts& topic,
                          const RuleSettings& settings);

}  // namespace lagwatch
