#include "rules/detectors/members.h"

namespace lagwatch {

IdleMembers DetectIdleMembers(const GroupFacts& group, const RuleSettings& settings) {
  if (IsRebalancing(group.group.state)) return {.condition = Condition::kUnknown};
  if (!group.group.described_at || group.group.state != GroupState::kStable) return {};
  const auto idle = std::ranges::count_if(
      group.group.members, [](const Member& member) { return member.assignment.empty(); });
  const bool some = idle > 0 && idle < std::ssize(group.group.members);
  return {.condition = some ? Condition::kBad : Condition::kClear,
          .wait = group.cycle.WaitOf(settings),
          .count = static_cast<std::int32_t>(idle)};
}

}  // namespace lagwatch
