#include "model/phrase.h"
#include "rules/detectors/detectors.h"
#include "rules/topic_history.h"

namespace lagwatch {

Finding DetectDeadLetters(const Cycle& cycle, const TopicMemory& topic, const Policy& policy) {
  if (!policy.dead_letter) return Finding::Clear();
  const auto written_by = [&](double windows_ago) {
    Offset total = 0;
    for (const PartitionMemory& partition : topic.partitions) {
      total += EndAt(partition, cycle.now() - cycle.Windows(windows_ago));
    }
    return total;
  };
  const RuleSettings& settings = policy[AlertKind::kDeadLettersGrowing];
  const std::int64_t lately = written_by(0) - written_by(1);
  const std::int64_t before = written_by(1) - written_by(2);
  if (lately + before == 0) {
    const bool seen = std::ranges::all_of(topic.partitions, &PartitionMemory::fresh);
    return seen ? Finding::Clear() : Finding::Unclear();
  }
  if (lately == 0 || before == 0 || lately + before < settings.min_count.value_or(5)) {
    return Finding::Unclear();
  }
  return {.condition = Condition::kBad,
          .wait = cycle.WaitOf(settings, 1),
          .explanation = {
              .cause = "dead_letters",
              .summary = Say("The dead-letter topic {} keeps receiving records.", topic.name),
              .evidence = Say("It got {} in the last {}.", CountOf(lately + before, "record"),
                              cycle.Windows(2)),
              .advice = "A consumer is giving up on records. Read a few, and their headers, to see "
                        "why."}};
}

}  // namespace lagwatch
