// What can be said of a group if no alert speaks for it. `healthy` is a claim, and needs proof:
// nothing waits, or commits move and the delay is usual for the group.
#pragma once

#include <cstdint>

#include "model/report.h"
#include "rules/facts.h"

namespace lagwatch {

// The fact that decides a verdict.
enum class Ground : std::uint8_t {
  kIgnored,
  kUnanswered,
  kMissing,
  kNotReady,
  kDormant,
  kSuperseded,
  kEndsUnknown,
  kNeverCommitted,
  kAwaited,
  kAtRest,
  kUnassigned,
  kNoRhythm,
  kStanding,
  kOpenTransaction,
  kPastEnd,
  kNoCommit,
  kShortOfAStep,
  kLate,
  kUsualDelay,
  kKeepsUp,
};

struct Assessment {
  Verdict verdict = Verdict::kHealthy;
  Ground ground = Ground::kKeepsUp;
  const TopicFacts* topic = nullptr;  // Where that holds, if it is of a place.
  const PartitionFacts* partition = nullptr;
};

Assessment Assess(const GroupFacts& group);

// Whether the group is proven to keep up, or to have nothing to read.
bool IsWell(const GroupFacts& group, const Assessment& assessment);

// Whether its past, or the watch so far, is long enough to have shown any symptom.
bool IsKnown(const GroupFacts& group);

// What is wrong with a partition whatever the alerts say.
PartitionProblem ProblemOf(const GroupFacts& group, const TopicFacts& topic,
                           const PartitionFacts& partition);

// A restart holds a partition up for a moment, and that is no lateness.
inline bool HasStoodLong(const GroupFacts& group, const PartitionFacts& partition) {
  const Cycle& cycle = group.cycle;
  return partition.waiting_for() > std::max(cycle.Of(kHarmAfter), 2 * cycle.Of(kLateMargin));
}

}  // namespace lagwatch
