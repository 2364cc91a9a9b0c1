#include "rules/detectors/topics.h"
#include "rules/signals/log.h"

namespace lagwatch {

DeadLetters DetectDeadLetters(const Cycle& cycle, const TopicMemory& topic,
                              const RuleSettings& settings) {
  const Time middle = cycle.now() - cycle.options.window;
  const std::int64_t lately = WrittenIn(topic, middle, cycle.now());
  const std::int64_t before = WrittenIn(topic, middle - cycle.options.window, middle);
  if (lately + before == 0 && std::ranges::all_of(topic.partitions, &PartitionMemory::fresh)) {
    return {};
  }
  const bool steady =
      lately > 0 && before > 0 && lately + before >= settings.min_count.value_or(kDeadLetterCount);
  return {.condition = steady ? Condition::kBad : Condition::kUnknown,
          .wait = cycle.WaitOf(settings),
          .records = lately + before};
}

}  // namespace lagwatch
