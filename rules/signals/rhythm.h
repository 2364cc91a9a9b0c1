// Learns how a group commits: how long records wait for it, how many at once, and how fast it
// reads.
#pragma once

#include <optional>

#include "rules/signals/commits.h"

namespace lagwatch {

inline bool KnowsRhythm(const CommitMemory& commit) {
  return commit.evidence >= kKnownRhythmPoints;
}

// The undisturbed moves of one reading.
struct StepTally {
  std::int64_t records = 0;
  std::int64_t partitions = 0;
  std::optional<int> points;  // The least evidence that a move on the present topic gave.
};

class GapLearner {
 public:
  explicit GapLearner(const GroupView& view);

  // Call it for each new reading of a commit, before its wait and its memory take the move.
  void Learn(const PartitionView& partition, const Move& move, StepTally& steps) const;

 private:
  // Returns the points of evidence that the gap is worth.
  int LearnGap(CommitMemory& commit, Offset to) const;

  float passed_;  // Each in seconds.
  float interval_;
  float odd_gap_;
  float read_span_;
  bool disturbed_;
  bool returning_;  // The disturbance is the group's coming or going, not a change among members.
};

// Call these after each topic's partitions, and after the last topic.
void LearnTopicRhythm(GroupTopicMemory& topic, StepTally& steps);
void LearnLeastStep(const GroupView& view, const StepTally& steps);

// The usual gap between commits on a topic: its median partition's.
std::optional<Duration> RhythmOf(const GroupTopicMemory& topic);

}  // namespace lagwatch
