#include "rules/detectors/progress.h"

namespace lagwatch {

OverLimit DetectOverLimit(const GroupFacts& group, const TopicFacts& topic,
                          const RuleSettings& settings) {
  if (!settings.max_lag && !settings.max_delay) return {};
  const bool too_many = settings.max_lag && topic.backlog > *settings.max_lag;
  const bool too_old = settings.max_delay && topic.age && topic.age->value > *settings.max_delay;
  if (too_many || too_old) {
    return {.condition = Condition::kBad, .wait = group.cycle.WaitOf(settings), .too_old = too_old};
  }
  const bool age_known = !settings.max_delay || (topic.age && !topic.age->lower_bound);
  return {.condition = topic.complete && age_known ? Condition::kClear : Condition::kUnknown};
}

}  // namespace lagwatch
