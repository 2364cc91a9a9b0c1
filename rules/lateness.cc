#include "rules/lateness.h"

#include <map>
#include <utility>

#include "rules/causes/decline.h"
#include "rules/causes/standstill.h"
#include "rules/detectors/members.h"
#include "rules/verdict.h"

namespace lagwatch {
namespace {

// The alerts excuse two kinds of wait that make records late all the same: for a group that is
// away by habit, and behind an open transaction.
Duration DelayOf(const GroupFacts& group, const TopicFacts& topic,
                 const PartitionFacts& partition) {
  if (!partition.age || partition.backlog == 0) return partition.delay;
  const bool away =
      !group.running() && partition.owed && group.life().idle_for >= group.cycle.Of(kRestingAfter);
  const bool held = partition.at_open_transaction &&
                    ProblemOf(group, topic, partition) == PartitionProblem::kOpenTransaction;
  return away || held ? partition.age->value : partition.delay;
}

// With no rhythm to go by, a long wait may be a rare commit or an outage.
bool IsUnknown(const GroupFacts& group, const TopicFacts& topic) {
  if (!topic.judged() || !topic.complete || !group.visible() || group.dormant() ||
      group.superseded() || !group.has_committed()) {
    return true;
  }
  return !topic.commit_gap && !topic.standing && topic.delay == Duration{} && group.running() &&
         topic.longest_wait > group.cycle.Of(kLateMargin);
}

// Members that keep failing are not helped by more of their kind.
bool IsFailing(const GroupFacts& group, const TopicFacts& topic) {
  // One rewind is a reset, whose backlog more members do help with.
  const auto rewinds = [](const Rewind& rewind) { return rewind.count > 1; };
  // It takes a second eviction to show a loop, and the delay of the first must not scale meanwhile.
  const auto evicted = [&](const Departure& gone) {
    return group.cycle.now() - gone.at <= group.cycle.Of(kProcessReturnsWithin) &&
           ExitOf(gone, group.cycle) == Exit::kEvicted;
  };
  return group.evicted != nullptr || std::ranges::any_of(group.membership().departures, evicted) ||
         DetectLoop(group, {}).condition >= Condition::kSuspect ||
         DetectEndlessRebalance(group, {}) >= Condition::kSuspect ||
         std::ranges::any_of(topic.memory->rewinds, rewinds);
}

// A new member takes whole partitions, so it cannot help the latest partition of any owner: it can
// only relieve that owner of the others.
Duration ScalablePart(const GroupFacts& group, const TopicFacts& topic, Duration delay) {
  if (IsFailing(group, topic)) return {};
  if (!group.running()) return delay;
  // More members share the partitions, which helps wherever records are being handled at all.
  if (group.kind().shares) {
    Duration scalable{};
    for (const PartitionFacts& partition : topic.partitions) {
      if (!partition.standing || partition.draining || WaitsItsTurn(group, topic, partition))
        scalable = std::max(scalable, partition.delay);
    }
    return scalable;
  }
  if (std::cmp_greater_equal(topic.members, topic.partitions.size()) ||
      !HotPartitionsOf(topic).empty()) {
    return {};
  }
  std::map<const Member*, Duration> latest;
  Duration scalable{};
  for (const PartitionFacts& partition : topic.partitions) {
    if (partition.standing && !partition.draining && !WaitsItsTurn(group, topic, partition))
      continue;
    Duration& own = latest[partition.owner];
    scalable = std::max(scalable, std::min(own, partition.delay));
    own = std::max(own, partition.delay);
  }
  return scalable;
}

}  // namespace

std::optional<Lateness> LatenessOf(const GroupFacts& group, const TopicFacts& topic) {
  if (IsUnknown(group, topic)) return std::nullopt;
  Duration delay{};
  for (const PartitionFacts& partition : topic.partitions) {
    delay = std::max(delay, DelayOf(group, topic, partition));
  }
  const Duration by_design = topic.policy->retry ? topic.usual_delay : Duration{};
  if (delay <= by_design) return Lateness{};
  return Lateness{.delay = delay - by_design,
                  .scalable = std::max(Duration{}, ScalablePart(group, topic, delay) - by_design)};
}

}  // namespace lagwatch
