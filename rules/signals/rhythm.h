// Learns how a group commits: how long records wait for it, and how fast it reads.
#pragma once

#include <optional>

#include "rules/signals/commits.h"
#include "rules/signals/steps.h"

namespace lagwatch {

inline bool KnowsRhythm(const CommitMemory& commit) {
  return commit.evidence >= kKnownRhythmPoints;
}

// What stands in for a rhythm that is not known.
inline Duration MaxCommitGapOf(const GroupView& view, const Policy& policy) {
  return policy.max_commit_gap.value_or(
      view.policy->max_commit_gap.value_or(view.cycle.Of(kMaxCommitGap)));
}

// Takes in one reading of a group's commits.
class RhythmLearner {
 public:
  explicit RhythmLearner(const GroupView& view);

  // Call it for each partition, before its wait and its memory take the move.
  void Learn(const PartitionView& partition, const Move& move);
  // Call these after each topic's partitions, and after the last topic.
  void FinishTopic(GroupTopicMemory& topic);
  void Finish() const { steps_.Finish(); }

 private:
  // Returns the points of evidence that the gap is worth.
  int LearnGap(CommitMemory& commit, Offset to) const;

  float passed_;  // Each in seconds.
  float interval_;
  float odd_gap_;
  float read_span_;
  bool disturbed_;
  bool returning_;  // The disturbance is the group's coming or going, not a change among members.
  std::optional<int> points_;  // The least evidence that a move on the present topic gave.
  StepLearner steps_;
};

// Whether there has been a hole in the readings since before its last step.
bool StepSpansHole(const CommitMemory& commit);

// The usual gap between commits on a topic: its median partition's.
std::optional<Duration> RhythmOf(const GroupTopicMemory& topic);

}  // namespace lagwatch
