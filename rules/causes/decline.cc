#include "rules/causes/decline.h"

#include <cmath>

#include "rules/median.h"
#include "rules/signals/commits.h"

namespace lagwatch {
namespace {

const Rewind* RewindLoopIn(const TopicFacts& topic) {
  for (const Rewind& rewind : topic.memory->rewinds) {
    if (const Rewind* loop = RewindLoopOf(*topic.memory, rewind.partition)) return loop;
  }
  return nullptr;
}

bool BeganWithRollout(const GroupFacts& group, const Baseline& before) {
  const std::vector<TrackedMember>& members = group.membership().members;
  const Time until = before.at + group.cycle.Of(kRolloutStep);
  return !members.empty() && std::ranges::all_of(members, [&](const TrackedMember& tracked) {
    return tracked.joined_at >= before.at - group.cycle.Of(kBaselinePeriod) &&
           tracked.joined_at <= until;
  });
}

}  // namespace

std::vector<const PartitionFacts*> HotPartitionsOf(const TopicFacts& topic) {
  if (topic.partitions.size() < 2 || topic.floor == 0 || RewindLoopIn(topic) != nullptr) return {};
  // Recent highs, not present floors: a slow consumer that takes its partitions in turn always has
  // one that it has just caught up on. The median is what one outlier cannot drag along.
  std::vector<float> peaks;
  std::int64_t deepest = 0;
  for (const PartitionFacts& partition : topic.partitions) {
    peaks.push_back(partition.commit->peak);
    deepest = std::max(deepest, partition.floor);
  }
  const float median = MedianOf(std::move(peaks));

  std::vector<const PartitionFacts*> hot;
  double share = 0;
  for (const PartitionFacts& partition : topic.partitions) {
    const auto floor = static_cast<double>(partition.floor);
    if (floor * kHotRatio < static_cast<double>(deepest) || floor <= kHotRatio * median) continue;
    hot.push_back(&partition);
    share += floor / static_cast<double>(topic.floor);
  }
  if (hot.size() * 2 > topic.partitions.size() || share < kHotShare) hot.clear();
  return hot;
}

HotCause CauseOfHot(const GroupFacts& group, const TopicFacts& topic,
                    const std::vector<const PartitionFacts*>& hot) {
  HotCause cause;
  for (const PartitionFacts& partition : topic.partitions) {
    if (std::ranges::binary_search(hot, &partition)) {
      cause.hot_rate += partition.log->input_rate / static_cast<double>(hot.size());
    } else {
      cause.usual_rate +=
          partition.log->input_rate / static_cast<double>(topic.partitions.size() - hot.size());
      cause.others_late += partition.delay > group.cycle.Of(kLateMargin) ? 1 : 0;
    }
  }
  cause.cause = cause.hot_rate > 0 && cause.hot_rate >= kSkewRatio * cause.usual_rate
                    ? Cause::kSkewedInput
                    : Cause::kSlowMember;
  return cause;
}

DeclineCause CauseOf(const GroupFacts& group, const TopicFacts& topic, const Decline& decline) {
  const std::optional<Baseline>& before = topic.memory->baseline;
  DeclineCause cause = {.cause = Cause::kSlowConsumers,
                        .before = before,
                        .after_rollout = before && BeganWithRollout(group, *before),
                        .rewind = RewindLoopIn(topic)};
  if (cause.rewind != nullptr) {
    cause.cause = Cause::kRewindLoop;
  } else if (decline.level) {
    cause.cause = Cause::kNotCatchingUp;
  } else if (before && before->input_rate > 0) {
    // While it kept up, the group read all of its input.

    const bool fewer = topic.members > 0 && topic.members < before->members;
    const double share = fewer ? static_cast<double>(topic.members) / before->members : 1;
    if (topic.consume_rate && *topic.consume_rate < kAsFastShare * share * before->input_rate)
      return cause;
    if (topic.input_rate >= kSurgeRatio * before->input_rate) {
      cause.cause = Cause::kInputSurge;
    } else if (fewer) {
      cause.cause = Cause::kFewerMembers;
    }
  }
  return cause;
}

Cause CauseOf(const Discards& discards) {
  return discards.rejected > discards.exhausted ? Cause::kRejected : Cause::kDeliveryLimit;
}

std::optional<std::int32_t> MembersToKeepUp(const TopicFacts& topic) {
  if (topic.members == 0 || !(topic.consume_rate > 0.0) || !topic.late || topic.standing) {
    return std::nullopt;
  }
  const double needed = std::ceil(topic.members * topic.input_rate / *topic.consume_rate);
  return static_cast<std::int32_t>(std::clamp(needed, 1.0, 1e6));
}

}  // namespace lagwatch
