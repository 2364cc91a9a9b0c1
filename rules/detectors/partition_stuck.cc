#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectPartitionStuck(const GroupProgress& group, const TopicProgress& topic) {
  const std::int64_t min_lag =
      (*topic.policy)[AlertKind::kPartitionStuck].min_lag.value_or(kMarkerLag + 1);
  const Life& life = group.memory.life;
  // A group that is still as a whole, with no members, has stopped.
  const bool at_work =
      !group.group.members.empty() ||
      (life.self_assigned &&
       life.idle_for <= group.cycle.options.window + group.commit_gap.value_or(Duration{}));
  if (!at_work) return topic.backlog > kMarkerLag ? Finding::Unclear() : Finding::Clear();

  const PartitionProgress* worst = nullptr;
  std::vector<PartitionId> stuck;
  std::vector<PartitionId> stalling;
  for (const PartitionProgress& partition : topic.partitions) {
    const CommitMemory& commit = *partition.commit;
    const bool owned = partition.owner != nullptr || (life.self_assigned && commit.moved);
    // A group that never commits keeps its offsets somewhere else.
    const bool should_commit = commit.committed || group.commit_gap;
    if (!owned || !should_commit || partition.backlog < min_lag || !partition.stalling() ||
        partition.at_open_transaction) {
      continue;
    }
    stalling.push_back(partition.id);
    if (partition.stalled_for() >= partition.patience) stuck.push_back(partition.id);
    if (worst == nullptr || commit.stalled_for > worst->commit->stalled_for) worst = &partition;
  }
  if (worst == nullptr) {
    return topic.complete && !IsRebalancing(group.group.state) ? Finding::Clear()
                                                               : Finding::Unclear();
  }

  const bool committed = worst->commit->committed;
  const bool all = stalling.size() > 1 && stalling.size() == topic.partitions.size();
  std::string evidence =
      Say("Partition {} {} for {}, with {} waiting{}.", std::to_string(worst->id),
          committed ? Say("has not moved from offset {}", worst->commit->offset)
                    : "has never been committed, and has received records",
          FromSeconds(worst->commit->waiting_for), CountOf(worst->backlog, "record"),
          worst->owner != nullptr ? " for " + Describe(*worst->owner) : "");
  if (topic.commit_gap) evidence += Say(" The group usually commits within {}.", *topic.commit_gap);
  return {.condition = stuck.empty() ? Condition::kSuspect : Condition::kBad,
          .explanation = {
              .cause = committed ? (all ? "hung_handler" : "poison_record") : "no_commit",
              .summary = Say("{} is stuck on {} {}.", group.name(), topic.name(),
                             ListOf("partition", stalling)),
              .evidence = evidence + SayAge("It is", worst->age),
              .advice = all ? "Every partition stands still, so likely the handler hangs on "
                              "something that they share. Check the consumers' logs and what they "
                              "call."
                            : "Likely a record that cannot be processed, or a hung handler. Check "
                              "that member's log, then fix or skip the record.",
              .partitions = stalling}};
}

}  // namespace lagwatch
