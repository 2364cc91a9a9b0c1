#include "rules/signals/rhythm.h"

#include <utility>

#include "rules/median.h"

namespace lagwatch {
namespace {

constexpr float kUnseen = -1;  // As CommitMemory::carried.

float InSeconds(Duration duration) { return static_cast<float>(Seconds(duration)); }

}  // namespace

RhythmLearner::RhythmLearner(const GroupView& view)
    : passed_(InSeconds(view.observed)),
      interval_(InSeconds(view.cycle.options.interval)),
      odd_gap_(InSeconds(view.cycle.Of(kOddGap))),
      read_span_(InSeconds(view.cycle.Of(kReadRateSpan))),
      disturbed_(view.disturbed),
      returning_(view.memory.life.absence > Duration{} &&
                 view.memory.life.back_for < view.cycle.options.window),
      steps_(view) {}

void RhythmLearner::Learn(const PartitionView& partition, const Move& move) {
  CommitMemory& commit = *partition.memory;
  if (passed_ == 0) {
    commit.disturbed = true;
    commit.carried = kUnseen;
    return;
  }
  const bool advanced = move.progress && !move.first && !commit.past_end;
  const std::int64_t step = advanced ? move.to - commit.offset : 0;
  const float span = std::max(read_span_, 2 * commit.gap);
  commit.read_rate += (static_cast<float>(step) - (commit.read_rate * passed_)) / span;

  // A rebalance holds commits up or brings them forward, so a known rhythm takes only clean gaps.
  // Until then the time from one unprompted commit to the next will do. A job that is always coming
  // or going has only prompted ones.
  const bool clean = !commit.disturbed && !disturbed_;
  const bool bounded = !disturbed_ && commit.carried != kUnseen;
  if (move.progress && !commit.past_end &&
      (clean || ((bounded || returning_) && !KnowsRhythm(commit)))) {
    points_ = std::min(points_.value_or(kSureGapPoints), LearnGap(commit, move.to));
  }
  if (move.progress) steps_.Add(partition, step, clean && advanced);

  if (disturbed_) {
    commit.disturbed = true;
    if (move.progress && commit.carried != kUnseen) commit.carried += commit.waiting_for + passed_;
  } else if (move.progress || commit.end <= OldestUnread(commit)) {
    commit.disturbed = false;
    commit.carried = 0;
  }
}

int RhythmLearner::LearnGap(CommitMemory& commit, Offset to) const {
  // On a quiet partition the time between moves is the producer's, so the wait bounds the gap.
  // A wait is seen a poll late, and ends within one.
  const float still = commit.still_for + passed_;
  const float waited = commit.waiting_for + passed_ + interval_;
  // A rebalance restarts the commit timer of some clients and not of others, so the waits that it
  // ended count by half.
  const float gap = std::min(still, waited) + (returning_ ? 0 : std::max(commit.carried / 2, 0.0F));
  const int points = waited >= still || commit.waiting_for <= interval_ ? kSureGapPoints : 1;
  const bool known = KnowsRhythm(commit);
  if (!known) commit.evidence = static_cast<std::uint8_t>(commit.evidence + points);

  if (commit.former_gap > 0 && 2 * gap < commit.gap) commit.gap = commit.former_gap;
  commit.former_gap = 0;
  const float most = std::max(2 * commit.gap, odd_gap_);
  if (!known || gap <= most) {
    // A gap that is only a bound is no sign that the rhythm has quickened.
    commit.gap = std::max(gap, (points == kSureGapPoints ? kGapDecay : 1) * commit.gap);
  } else if (to + kMostMarkers < commit.end - ((commit.end - commit.offset) / 4)) {
    // It came late and left much behind, which is trouble and no rhythm.
    commit.gap = most;
  } else {
    commit.former_gap = commit.gap;
    commit.gap = gap;
  }
  return points;
}

void RhythmLearner::FinishTopic(GroupTopicMemory& topic) {
  const int points = std::exchange(points_, std::nullopt).value_or(0);
  topic.rhythm_points = std::min(topic.rhythm_points + points, kKnownRhythmPoints);
}

bool StepSpansHole(const CommitMemory& commit) { return commit.carried == kUnseen; }

std::optional<Duration> RhythmOf(const GroupTopicMemory& topic) {
  std::vector<float> gaps;
  gaps.reserve(topic.commits.size());
  for (const CommitMemory& commit : topic.commits) {
    if (KnowsRhythm(commit)) gaps.push_back(commit.gap);
  }
  if (gaps.empty()) {
    // Where records are rare, no partition alone sees three for hours. Three readings with a move
    // anywhere on the topic do as well.
    if (topic.rhythm_points < kKnownRhythmPoints) return std::nullopt;
    const auto longest = std::ranges::max_element(topic.commits, {}, &CommitMemory::gap);
    return longest == topic.commits.end() ? std::nullopt : std::optional(FromSeconds(longest->gap));
  }
  return FromSeconds(MedianOf(std::move(gaps)));
}

}  // namespace lagwatch
