#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectTransactionHanging(const Cycle& cycle, const TopicMemory& topic,
                                 const Policy& policy) {
  const Duration patience = cycle.WaitOf(policy[AlertKind::kTransactionHanging], 3);
  const PartitionMemory* worst = nullptr;
  std::vector<PartitionId> held;
  for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
    const PartitionMemory& partition = topic.partitions[i];
    if (!partition.held_at || partition.held_for * 2 <= patience) continue;
    held.push_back(static_cast<PartitionId>(i));
    if (worst == nullptr || partition.held_for > worst->held_for) worst = &partition;
  }
  if (worst == nullptr) return Finding::Clear();
  return {.condition = worst->held_for >= patience ? Condition::kBad : Condition::kSuspect,
          .explanation = {
              .cause = "open_transaction",
              .summary = Say("An open transaction holds back {} {}.", topic.name,
                             ListOf("partition", held)),
              .evidence = Say("The last stable offset has stood at {} for {}. read_committed "
                              "consumers cannot read the {} after it.",
                              *worst->held_at, worst->held_for,
                              CountOf(worst->ends.back().offset - *worst->held_at, "record")),
              .advice = "Find the producer with `kafka-transactions.sh find-hanging`, then restart "
                        "it or abort the transaction. The consumers are not at fault.",
              .partitions = held}};
}

Finding DetectGroupAtTransaction(const GroupProgress& group, const TopicProgress& topic) {
  if (group.cycle.options.cluster_alerts ||
      std::ranges::none_of(topic.partitions, &PartitionProgress::at_open_transaction)) {
    return Finding::Clear();
  }
  return DetectTransactionHanging(
      group.cycle, *FindNamed(group.cycle.state.topics, topic.name().view()), *topic.policy);
}

}  // namespace lagwatch
