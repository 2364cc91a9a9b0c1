#include "model/phrase.h"
#include "rules/detectors/detectors.h"
#include "rules/lag_history.h"

namespace lagwatch {

std::vector<PartitionId> HotPartitionsOf(const TopicProgress& topic) {
  if (topic.partitions.size() < 2 || topic.floor == 0) return {};
  // Recent highs, not present floors: a slow consumer that takes its partitions in turn always
  // has one that it has just caught up on.
  std::vector<float> peaks;
  std::int64_t deepest = 0;
  for (const PartitionProgress& partition : topic.partitions) {
    peaks.push_back(partition.commit->peak);
    deepest = std::max(deepest, partition.floor);
  }
  const auto median = peaks.begin() + static_cast<std::ptrdiff_t>((peaks.size() - 1) / 2);
  std::ranges::nth_element(peaks, median);

  std::vector<PartitionId> hot;
  std::int64_t share = 0;
  for (const PartitionProgress& partition : topic.partitions) {
    if (partition.floor * 4 < deepest || static_cast<float>(partition.floor) <= 4 * *median)
      continue;
    if (partition.starved) return {};
    hot.push_back(partition.id);
    share += partition.floor;
  }
  if (hot.size() * 2 > topic.partitions.size() || share * 10 < topic.floor * 6) return {};
  return hot;
}

Finding DetectHotPartition(const GroupProgress& group, const TopicProgress& topic) {
  const RuleSettings& settings = (*topic.policy)[AlertKind::kHotPartition];
  const LagTrend trend = TrendOf(group, topic, settings);
  if (trend.trend == Trend::kKeepingUp) return Finding::Clear();
  if (trend.trend != Trend::kRising) return Finding::Unclear();
  std::vector<PartitionId> hot = HotPartitionsOf(topic);
  if (hot.empty()) return Finding::Unclear();

  double hot_rate = 0;
  std::int64_t backlog = 0;
  std::vector<std::string> owners;
  for (const PartitionProgress& partition : topic.partitions) {
    if (!std::ranges::binary_search(hot, partition.id)) continue;
    hot_rate += partition.log->input_rate;
    backlog += partition.backlog;
    const std::string owner = partition.owner != nullptr ? Describe(*partition.owner) : "";
    if (!owner.empty() && std::ranges::find(owners, owner) == owners.end()) owners.push_back(owner);
  }
  const std::size_t others = topic.partitions.size() - hot.size();
  const double usual = (topic.input_rate - hot_rate) / static_cast<double>(others);
  hot_rate /= static_cast<double>(hot.size());
  const bool skewed = hot_rate >= 1.5 * usual;
  const std::string reader = owners.empty() ? "its reader" : ListOf(owners);
  return {.condition = Condition::kBad,
          .wait = group.cycle.WaitOf(settings, 1),
          .explanation = {
              .cause = skewed ? "skewed_input" : "slow_member",
              .summary = Say("{} is falling behind on {} {}, and keeps up on the rest.",
                             group.name(), topic.name(), ListOf("partition", hot)),
              .evidence = Say("Likely {}: {} records a second arrive there, against {} on each "
                              "other partition. {} wait for {}.{}",
                              skewed ? "skewed input" : "a slow member", hot_rate, usual,
                              CountOf(backlog, "record"), reader, SayAge("It is", topic.age)),
              .advice = skewed ? "Look for a hot key or a bad partitioner in the producer. More "
                                 "consumers will not help a single partition."
                               : "Check that member's host, CPU limit and downstream calls, or "
                                 "restart it.",
              .partitions = std::move(hot)}};
}

}  // namespace lagwatch
