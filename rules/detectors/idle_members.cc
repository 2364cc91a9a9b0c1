#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

std::optional<std::int32_t> IdleMembersOf(const GroupProgress& group) {
  if (!group.group.described_at || group.group.state != GroupState::kStable) return std::nullopt;
  return static_cast<std::int32_t>(std::ranges::count_if(
      group.group.members, [](const Member& member) { return member.assignment.empty(); }));
}

Finding DetectIdleMembers(const GroupProgress& group) {
  if (IsRebalancing(group.group.state)) return Finding::Unclear();
  const std::int32_t idle = IdleMembersOf(group).value_or(0);
  const auto members = static_cast<std::int32_t>(group.group.members.size());
  if (idle == 0 || idle == members) return Finding::Clear();
  return {
      .condition = Condition::kBad,
      .wait = group.cycle.WaitOf((*group.policy)[AlertKind::kIdleMembers], 1),
      .explanation = {
          .cause = "too_few_partitions",
          .summary = Say("{} has {} with no partition.", group.name(), CountOf(idle, "member")),
          .evidence = Say("Only {} of its {} members own a partition.", members - idle, members),
          .advice = "Unless they are spares, scale down or add partitions."}};
}

}  // namespace lagwatch
