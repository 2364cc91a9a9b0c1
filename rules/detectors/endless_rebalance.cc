#include "rules/detectors/members.h"

namespace lagwatch {

Condition DetectEndlessRebalance(const GroupFacts& group, const RuleSettings& settings) {
  const Duration lasted = group.membership().rebalancing_for;
  const Duration patience = group.cycle.WaitOf(settings, kStuckAfter);
  if (lasted == Duration{} && !IsRebalancing(group.group.state)) return Condition::kClear;
  if (lasted >= patience) return Condition::kBad;
  return 2 * lasted > patience ? Condition::kSuspect : Condition::kLingering;
}

}  // namespace lagwatch
