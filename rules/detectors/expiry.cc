#include "rules/detectors/records.h"

namespace lagwatch {
namespace {

// A classic group's clock starts when it empties, and no later commit restarts it. The others'
// runs from each commit.
std::optional<Time> ClockStartOf(const GroupFacts& group) {
  if (group.group.protocol == GroupProtocol::kClassic) return group.life().joined_at;
  std::optional<Time> since = group.life().active_at;
  for (const TopicFacts& topic : group.topics) {
    if (since && !topic.memory->abandoned && topic.memory->committed_at) {
      since = std::min(since, topic.memory->committed_at);
    }
  }
  return since;
}

}  // namespace

Expiry DetectExpiry(const GroupFacts& group, const RuleSettings& settings) {
  const Cycle& cycle = group.cycle;
  // A share group's state never expires, and nor do the commits of a group that has members.
  if (!group.group.members.empty() || group.kind().shares || HidesMembers(group.group)) return {};
  const std::optional<Duration>& retention = cycle.snapshot.offsets_retention;
  const std::optional<Time> since = ClockStartOf(group);
  const bool expected_back = group.expect != Expect::kAuto;
  if (!retention || !since || group.topics.empty()) {
    return {.condition = expected_back && !retention ? Condition::kUnknown : Condition::kClear};
  }
  const Time at = *since + *retention;
  const Duration horizon =
      settings.horizon.value_or(std::min(cycle.Of(kDay), Scaled(*retention, kExpiryHorizonShare)));
  // Offsets that have long outlived that time show that the start is wrong: the group had a member
  // unseen, or the wall clock was behind.
  if (cycle.now() - at > cycle.Of(kDay)) return {};
  return {.condition =
              expected_back && at - cycle.now() <= horizon ? Condition::kBad : Condition::kClear,
          .wait = cycle.WaitOf(settings),
          .at = at};
}

}  // namespace lagwatch
