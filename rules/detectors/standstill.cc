#include "rules/detectors/progress.h"
#include "rules/signals/life.h"
#include "rules/signals/markers.h"

namespace lagwatch {
namespace {

// Input can have been quiet only since the wait began, and what a commit may yet take in does not
// count. A rare commit leaves little of the wait, so half of that will do.
Duration QuietNeeded(const Cycle& cycle, const PartitionFacts& partition) {
  const Duration seen = partition.waiting_for() - FromSeconds(kAllowedGaps * partition.commit->gap);
  return std::clamp(seen / 2, cycle.Of(kQuietAfter) / 2, cycle.Of(kQuietAfter));
}

// A short transaction can pass unseen, so a small backlog on a wholly quiet topic may be one too.
bool MayAllBeAborted(const Cycle& cycle, const TopicFacts& topic, const Standstill& standstill) {
  const auto quiet = [&](const PartitionFacts& one) {
    return HasStoppedGrowing(cycle, *one.commit, *one.log, cycle.Of(kQuietAfter));
  };
  if (standstill.backlog <= kSmallBacklog && std::ranges::all_of(topic.partitions, quiet)) {
    return true;
  }
  return std::ranges::all_of(standstill.partitions, [&](const PartitionFacts* partition) {
    return MayBeAborted(cycle, *partition->commit, *partition->log, QuietNeeded(cycle, *partition));
  });
}

}  // namespace

Standstill DetectStandstill(const GroupFacts& group, const TopicFacts& topic,
                            const RuleSettings& settings) {
  Standstill standstill = {.condition = topic.complete ? Condition::kClear : Condition::kUnknown};
  if (topic.longest_wait == Duration{}) return standstill;
  const Duration least = group.cycle.WaitOf(settings, kStuckAfter);
  const Duration max_idle = MaxIdleOf(group.cycle, *group.policy);
  for (const PartitionFacts& partition : topic.partitions) {
    if (!partition.owed || partition.backlog < settings.min_lag.value_or(1)) continue;
    const Duration patience = std::max(least, partition.patience);
    const bool overdue =
        partition.stalled_for() >= patience ||
        (group.expect == Expect::kIntermittent && partition.waiting_for() >= max_idle);
    if (!overdue && !(partition.standing && 2 * partition.stalled_for() > patience)) continue;
    standstill.condition =
        std::max(standstill.condition, overdue ? Condition::kBad : Condition::kSuspect);
    standstill.partitions.push_back(&partition);
    standstill.backlog += partition.backlog;
    if (standstill.worst == nullptr || partition.waiting_for() > standstill.worst->waiting_for()) {
      standstill.worst = &partition;
    }
  }
  // A share group passes over aborted records.
  if (standstill.worst != nullptr && !group.kind().shares) {
    standstill.maybe_aborted = MayAllBeAborted(group.cycle, topic, standstill);
  }
  return standstill;
}

}  // namespace lagwatch
