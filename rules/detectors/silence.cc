#include "rules/detectors/topics.h"

namespace lagwatch {

Condition DetectSilence(const Cycle& cycle, const TopicMemory& topic,
                        const RuleSettings& settings) {
  const InputMemory& input = topic.input;
  const Duration unusual = kSilentPauses * input.longest_pause;
  const bool was_steady = input.flowing_for >= std::max(cycle.options.window, unusual);
  const Duration patience = std::max(cycle.WaitOf(settings, kSilentAfter), unusual);
  return was_steady && input.silent_for >= patience ? Condition::kBad : Condition::kClear;
}

}  // namespace lagwatch
