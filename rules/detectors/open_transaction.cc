#include "rules/detectors/topics.h"

namespace lagwatch {

OpenTransaction DetectOpenTransaction(const Cycle& cycle, const TopicMemory& topic,
                                      const RuleSettings& settings) {
  OpenTransaction open;
  for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
    const PartitionMemory& partition = topic.partitions[i];
    if (!partition.held_at) continue;
    const Duration usual = Scaled(partition.last_hold, kLongTransactionMargin);
    const Duration patience = settings.wait.value_or(
        std::clamp(usual, cycle.Of(kTransactionHangsAfter), cycle.Of(kLongTransactionHangsAfter)));
    if (partition.held_for < std::clamp(usual, patience / 2, patience)) continue;
    open.condition = std::max(
        open.condition, partition.held_for >= patience ? Condition::kBad : Condition::kSuspect);
    open.partitions.push_back(static_cast<PartitionId>(i));
    if (open.worst == nullptr || partition.held_for > open.worst->held_for) open.worst = &partition;
  }
  return open;
}

}  // namespace lagwatch
