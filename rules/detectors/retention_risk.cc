#include "model/phrase.h"
#include "rules/detectors/detectors.h"
#include "rules/lag_history.h"

namespace lagwatch {
namespace {

// Seconds until the partition's oldest unread record is deleted. `pace` is what the group reads
// there, as a share of what arrives.
std::optional<double> SecondsLeft(const Cycle& cycle, const Topic& topic,
                                  const PartitionProgress& partition, double pace) {
  std::optional<double> left;
  if (topic.config && topic.config->retention && partition.age && !partition.age->lower_bound &&
      pace < 0.98) {
    left = Seconds(*topic.config->retention - partition.age->value) / (1 - pace);
  }
  // Size limits show only as a log start that moves. Kafka Streams moves it on purpose.
  const PartitionMemory& log = *partition.log;
  const double gaining = log.start_rate - (pace * log.input_rate);
  if (log.start_period > Duration{} && cycle.now() - log.start->at < 3 * log.start_period &&
      gaining > 0.02 * log.start_rate && !topic.name.view().ends_with("-repartition")) {
    const double by_size = static_cast<double>(partition.oldest - log.start->offset) / gaining;
    left = std::min(left.value_or(by_size), by_size);
  }
  return left;
}

}  // namespace

std::optional<Headroom> HeadroomOf(const GroupProgress& group, const TopicProgress& topic) {
  if (topic.memory->abandoned || group.dormant()) return std::nullopt;
  if (topic.topic->config && !topic.topic->config->deletes) return std::nullopt;
  const bool behind = IsBehind(group.cycle, topic);
  std::optional<Headroom> least;
  for (const PartitionProgress& partition : topic.partitions) {
    if (partition.backlog <= kMarkerLag || !partition.commit->committed) continue;
    const bool still = !group.running() || partition.stalling();
    if (!still && (!behind || partition.floor == 0 || partition.log->input_rate <= 0)) continue;
    const CommitMemory& commit = *partition.commit;
    const double reads = commit.gap > 0 ? static_cast<double>(commit.step) / commit.gap : 0;
    const double usual = topic.consume_rate.value_or(0) / std::max(topic.input_rate, 1e-9);
    const double pace = still ? 0 : std::min(usual, 2 * reads / partition.log->input_rate);
    const auto left = SecondsLeft(group.cycle, *topic.topic, partition, pace);
    if (!left) continue;
    const Duration time = FromSeconds(std::clamp(*left, 0.0, 1e9));
    if (!least || time < least->left) least = {.left = time, .partition = partition.id};
  }
  return least;
}

Finding DetectRetentionRisk(const GroupProgress& group, const TopicProgress& topic) {
  if (topic.backlog <= kMarkerLag) return topic.complete ? Finding::Clear() : Finding::Unclear();
  // Once records are being lost, that alert says it all.
  if (topic.memory->loss.records > 0 || !topic.complete) return Finding::Unclear();
  const RuleSettings& settings = (*topic.policy)[AlertKind::kRetentionRisk];
  const auto retention = topic.topic->config ? topic.topic->config->retention : std::nullopt;
  const Duration horizon = settings.horizon.value_or(
      std::min(group.cycle.Windows(12), retention.value_or(Duration::max()) / 2));
  const auto headroom = HeadroomOf(group, topic);
  if (!headroom) return topic.age && topic.age->lower_bound ? Finding::Unclear() : Finding::Clear();
  if (headroom->left > horizon) {
    return headroom->left > 2 * horizon ? Finding::Clear() : Finding::Unclear();
  }
  return {.condition = Condition::kBad,
          .wait = group.cycle.WaitOf(settings, 1),
          .explanation = {
              .cause = "retention",
              .summary = Say("{} will lose unread records of {} {}.", group.name(), topic.name(),
                             headroom->left == Duration{} ? "at any moment"
                                                          : Say("in about {}", headroom->left)),
              .evidence = Say("Retention is closest on partition {}{}. The group has {} waiting.{}",
                              std::to_string(headroom->partition),
                              retention ? Say(" (retention.ms is {})", *retention) : "",
                              CountOf(topic.backlog, "record"), SayAge("It is", topic.age)),
              .advice = "Raise the topic's retention now, which buys time. Then get the group to "
                        "catch up.",
              .partitions = {headroom->partition}}};
}

}  // namespace lagwatch
