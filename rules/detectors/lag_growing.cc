#include <cmath>

#include "model/phrase.h"
#include "rules/detectors/detectors.h"
#include "rules/lag_history.h"

namespace lagwatch {
namespace {

// Consumers drain one topic at a time. The others wait, though the group is gaining.
bool IsWaitingItsTurn(const GroupProgress& group, const TopicProgress& topic) {
  double gain = 0;
  for (const TopicProgress& other : group.topics) {
    if (!other.memory->abandoned) gain += other.consume_rate.value_or(0) - other.input_rate;
  }
  return gain > 0 && std::ranges::any_of(topic.partitions, &PartitionProgress::starved);
}

std::string Advise(const GroupProgress& group, const TopicProgress& topic) {
  const auto needed = MembersToKeepUp(group, topic);
  const auto partitions = static_cast<std::int32_t>(topic.partitions.size());
  if (!needed) return "Add consumers, or speed up the handler.";
  if (*needed > partitions) {
    return Say(
        "Keeping up would take {} at this speed, and the topic has {}. Add partitions, or speed "
        "up the handler.",
        CountOf(*needed, "member"), CountOf(partitions, "partition"));
  }
  return Say("Scale from {} to at least {}, or speed up the handler.",
             CountOf(topic.members, "member"), std::max(*needed, topic.members + 1));
}

}  // namespace

std::string SayAge(std::string_view subject, const std::optional<Age>& age) {
  if (!age || age->value == Duration{}) return "";
  return Say(" {} {}{} behind.", subject, age->lower_bound ? "at least " : "", age->value);
}

std::optional<std::int32_t> MembersToKeepUp(const GroupProgress& group,
                                            const TopicProgress& topic) {
  if (topic.members == 0 || !(topic.consume_rate > 0.0) || !IsBehind(group.cycle, topic)) {
    return std::nullopt;
  }
  const double needed = std::ceil(topic.members * topic.input_rate / *topic.consume_rate);
  return static_cast<std::int32_t>(std::clamp(needed, 1.0, 1e6));
}

Finding DetectLagGrowing(const GroupProgress& group, const TopicProgress& topic) {
  const RuleSettings& settings = (*topic.policy)[AlertKind::kLagGrowing];
  const LagTrend trend = TrendOf(group, topic, settings);
  if (trend.trend == Trend::kKeepingUp) return Finding::Clear();
  const bool hot =
      (*topic.policy)[AlertKind::kHotPartition].enabled && !HotPartitionsOf(topic).empty();
  if (trend.trend != Trend::kRising || hot || IsWaitingItsTurn(group, topic)) {
    return Finding::Unclear();
  }
  return {.condition = Condition::kBad,
          .wait = group.cycle.WaitOf(settings, 1),
          .explanation = {
              .cause = "slow_consumers",
              .summary = Say("{} is falling behind on {}: {} waiting.", group.name(), topic.name(),
                             CountOf(topic.backlog, "record")),
              .evidence = Say("The floor of its lag rose from {} to {} in {}. Producers write {} "
                              "records a second, and it reads {}.{}",
                              trend.from, topic.floor, trend.over, topic.input_rate,
                              topic.consume_rate.value_or(0), SayAge("It is", topic.age)),
              .advice = Advise(group, topic)}};
}

}  // namespace lagwatch
