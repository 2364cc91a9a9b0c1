#include "rules/detectors/progress.h"
#include "rules/signals/life.h"
#include "rules/signals/log.h"

namespace lagwatch {
namespace {

// The newest records are left out: a consumer gets until its next commit to pass an aborted tail
// with them.
bool HasStoppedGrowing(const Cycle& cycle, const PartitionFacts& partition) {
  const Time to = cycle.now() - std::max(cycle.Of(kLateMargin),
                                         FromSeconds(kAllowedGaps * partition.commit->gap));
  // What came after the last reading before then may have come much later, as after an outage.
  const Reading& last = ReadingAt(*partition.log, to);
  const Time known_until = EndAt(*partition.log, to) == last.offset ? to : last.at;
  return last.offset == EndAt(*partition.log, known_until - cycle.Of(kQuietAfter));
}

// A read_committed consumer commits nothing for aborted records, and only reading them would tell.
// A short transaction can pass unseen, so a small backlog on a wholly quiet topic counts too.
bool MayBeAborted(const Cycle& cycle, const TopicFacts& topic, const Standstill& standstill) {
  const auto quiet = [&](const PartitionFacts& one) { return HasStoppedGrowing(cycle, one); };
  if (standstill.backlog <= kSmallBacklog && std::ranges::all_of(topic.partitions, quiet)) {
    return true;
  }
  return std::ranges::all_of(standstill.partitions, [&](const PartitionFacts* partition) {
    const std::uint8_t trail = partition->commit->least_lag;
    return (partition->log->transactional || (trail > 0 && trail <= kMostMarkers)) &&
           quiet(*partition);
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
  if (standstill.worst != nullptr) {
    standstill.maybe_aborted = MayBeAborted(group.cycle, topic, standstill);
  }
  return standstill;
}

}  // namespace lagwatch
