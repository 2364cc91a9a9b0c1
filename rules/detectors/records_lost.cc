#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectRecordsLost(const GroupProgress& group, const TopicProgress& topic) {
  const Mishap& loss = topic.memory->loss;
  if (loss.records == 0) {
    // Segments are deleted minutes apart. Until the commit is back in range, more will go.
    const bool out_of_range = std::ranges::any_of(topic.partitions, [](const auto& partition) {
      return partition.commit->lost_up_to > partition.commit->offset && partition.backlog > 0 &&
             partition.log->start_period > Duration{} &&
             partition.log->ends.back().at - partition.log->start->at <
                 2 * partition.log->start_period;
    });
    return out_of_range ? Finding::Unclear() : Finding::Clear();
  }
  return {.condition = Condition::kBad,
          .wait = group.cycle.WaitOf((*topic.policy)[AlertKind::kRecordsLost], 0),
          .explanation = {
              .cause = "retention",
              .summary = Say("{} lost {} of {}.", group.name(),
                             CountOf(loss.records, "unread record"), topic.name()),
              .evidence = Say("The log start passed its commit on {}.",
                              ListOf("partition", loss.partitions)),
              .advice = "Raise the topic's retention to stop the loss, get the group running, and "
                        "recover the records from their source.",
              .partitions = loss.partitions}};
}

}  // namespace lagwatch
