#include "rules/detectors/members.h"

namespace lagwatch {
namespace {

// As between the two rounds of a cooperative rebalance, in which the group shows as stable.
bool HasPartitionsToSpare(const GroupFacts& group) {
  return std::ranges::any_of(group.topics, [](const TopicFacts& topic) {
    return topic.members > 0 &&
           std::ranges::count(topic.partitions, nullptr, &PartitionFacts::owner) > 0;
  });
}

}  // namespace

IdleMembers DetectIdleMembers(const GroupFacts& group, const RuleSettings& settings) {
  if (group.kind().shares) return {};
  if (IsRebalancing(group.group.state)) return {.condition = Condition::kUnknown};
  if (!group.group.described_at || group.group.state != GroupState::kStable) return {};
  const auto idle = std::ranges::count_if(group.group.members, [](const Member& member) {
    return member.assignment.empty() && member.tasks.empty() && !member.unreadable;
  });
  const bool some =
      idle > 0 && idle < std::ssize(group.group.members) && !HasPartitionsToSpare(group);
  return {.condition = some ? Condition::kBad : Condition::kClear,
          .wait = group.cycle.WaitOf(settings),
          .count = static_cast<std::int32_t>(idle)};
}

}  // namespace lagwatch
