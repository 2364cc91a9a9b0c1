#include "rules/signals/delay.h"

#include "rules/signals/log.h"

namespace lagwatch {
namespace {

// The usual delay is the level at first sight, any lower one, or one that has lasted a day. A level
// that a group has risen to is not usual before then, or every backlog would excuse itself.
void FollowLevel(const GroupFacts& group, const TopicFacts& topic, DelayMemory& memory) {
  const Cycle& cycle = group.cycle;
  const Duration margin = std::max(cycle.Of(kLateMargin), Scaled(memory.level, kLevelShare));
  const bool first = !memory.usual && memory.level_for == Duration{};
  if (first || topic.standing || abs(topic.delay - memory.level) > margin) {
    if (!first && !memory.usual) memory.usual = Duration{};
    memory.level = topic.delay;
    memory.level_for = {};
  }
  memory.level_for += group.observed;
  if (memory.level_for >= cycle.Of(kDay)) {
    memory.usual = memory.level;
    memory.lasted = true;
  } else if (!memory.usual && memory.level_for >= cycle.Of(kLevelAfter)) {
    memory.usual = memory.level;
  }
  if (memory.usual && topic.delay + margin < *memory.usual) {
    memory.usual = topic.delay > margin ? topic.delay : Duration{};
  }
}

void FollowBaseline(const GroupFacts& group, const TopicFacts& topic, GroupTopicMemory& memory) {
  const Cycle& cycle = group.cycle;
  std::optional<Baseline>& next = memory.next_baseline;
  if (topic.delay > topic.usual_delay + cycle.Of(kMoment) || topic.standing) {
    next.reset();
  } else if (!next || cycle.now() - next->at >= cycle.Of(kBaselinePeriod)) {
    if (next) memory.baseline = next;
    next = {.at = cycle.now(), .input_rate = topic.input_rate, .members = topic.members};
  }
}

}  // namespace

void LearnLeastDelay(const GroupView& view, const TopicView& topic, const PartitionView& partition,
                     Offset to) {
  DelayMemory& memory = topic.memory->delay;
  std::optional<Duration>& least = memory.least;
  if (least == Duration{}) return;
  const std::optional<WriteBracket> written = BracketOf(*partition.log, to - 1);
  if (!written || !written->after) return;
  // The least is kept for good, so a record that may be much older than it looks counts as that old.
  const Duration youngest = view.cycle.now() - written->by;
  const Duration doubt = written->by - *written->after;
  const bool sharp = doubt <= std::max(view.cycle.Of(kMoment), Scaled(youngest, kLevelShare / 2));
  const Duration age = sharp ? youngest : youngest + doubt;
  if (!least || age < Scaled(*least, 1 - kLevelShare)) memory.least_for = {};
  // A poll and a commit's own gap make any record a little old.
  least = age < view.cycle.Of(kLateMargin) ? Duration{} : std::min(least.value_or(age), age);
}

void FollowDelay(const GroupFacts& group, const TopicFacts& topic, GroupTopicMemory& memory) {
  if (!topic.fresh) return;
  memory.delay.late_for = topic.late ? memory.delay.late_for + group.observed : Duration{};
  const bool draining = std::ranges::any_of(topic.partitions, &PartitionFacts::draining);
  // While a backlog is drained, its youngest record so far is no norm.
  if (memory.delay.least > Duration{} && !draining) memory.delay.least_for += group.observed;
  if (std::ranges::any_of(memory.commits, &CommitMemory::moved))
    FollowLevel(group, topic, memory.delay);
  if (topic.commit_gap) FollowBaseline(group, topic, memory);
}

}  // namespace lagwatch
