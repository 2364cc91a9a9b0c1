#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectOffsetsSkipped(const GroupProgress& group, const TopicProgress& topic) {
  const Mishap& skip = topic.memory->skip;
  if (skip.records == 0) return Finding::Clear();
  return {.condition = Condition::kBad,
          .wait = group.cycle.WaitOf((*topic.policy)[AlertKind::kOffsetsSkipped], 0),
          .explanation = {
              .cause = "reset",
              .summary = Say("{} likely skipped {} of {}.", group.name(),
                             CountOf(skip.records, "record"), topic.name()),
              .evidence = Say("Its commit on {} jumped a backlog that nobody can have read.",
                              ListOf("partition", skip.partitions)),
              .advice = "If nobody reset it on purpose, check `auto.offset.reset`. Rewind it while "
                        "the records are still there.",
              .partitions = skip.partitions}};
}

}  // namespace lagwatch
