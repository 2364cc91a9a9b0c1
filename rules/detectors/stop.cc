#include "rules/detectors/progress.h"
#include "rules/signals/life.h"
#include "rules/signals/markers.h"

namespace lagwatch {
namespace {

// With no members to go by, a reader that waits out its delay, or is idle at an aborted tail, looks
// just like one that has stopped.
bool MayBeIdle(const Cycle& cycle, const TopicFacts& topic, const PartitionFacts& partition) {
  if (topic.usual_delay > Duration{} && partition.stalled_for() < partition.patience) return true;
  return HasMarkers(*partition.commit, *partition.log) &&
         (partition.stalled_for() < cycle.Of(kStuckAfter) ||
          HasStoppedGrowing(cycle, *partition.commit, *partition.log, cycle.Of(kQuietAfter)));
}

}  // namespace

Stop DetectStop(const GroupFacts& group, const RuleSettings& settings) {
  const Cycle& cycle = group.cycle;
  const Life& life = group.life();
  // An evicted member's process is still running: the group is stuck, and has not stopped.
  if (!group.group.members.empty() || life.idle_for == Duration{} || group.evicted != nullptr) {
    return {};
  }
  Stop stop = {.established = group.expect == Expect::kAlways || life.ran_before ||
                              life.ran_for >= cycle.Of(kEstablishedAfter)};
  Duration patience = group.absent_after(cycle.WaitOf(settings, kAbsentAfter));
  const bool intermittent = group.expect == Expect::kIntermittent;
  if (intermittent) patience = std::max(patience, MaxIdleOf(cycle, *group.policy));
  Duration lasted{};
  for (const TopicFacts& topic : group.topics) {
    if (!topic.judged()) continue;
    if (!topic.complete) stop.condition = Condition::kUnknown;
    if (topic.longest_wait == Duration{}) continue;
    stop.backlog += topic.backlog;
    stop.topics.push_back(&topic);
    for (const PartitionFacts& partition : topic.partitions) {
      if (!partition.owed || (life.self_assigned && MayBeIdle(cycle, topic, partition))) continue;
      lasted = std::max(lasted, partition.stalled_for());
    }
  }
  if (stop.backlog < std::max<std::int64_t>(1, settings.min_lag.value_or(1))) return stop;
  lasted = intermittent ? life.idle_for : std::min(lasted, life.idle_for);
  // A job that has come back from such an absence before is not suspect yet.
  const Duration usual = std::max(patience / 2, life.absence + cycle.Of(kLateMargin));
  if (lasted >= patience) {
    stop.condition = Condition::kBad;
  } else if (lasted > usual) {
    stop.condition = Condition::kSuspect;
  }
  return stop;
}

}  // namespace lagwatch
