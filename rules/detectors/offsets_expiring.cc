#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

std::optional<Time> OffsetsExpiryOf(const GroupProgress& group) {
  const std::optional<Duration>& retention = group.cycle.snapshot.offsets_retention;
  std::optional<Time> since = group.memory.life.active_at;
  if (!retention || !since || !group.group.members.empty() || group.topics.empty()) {
    return std::nullopt;
  }
  // Only a classic group's clock starts when it empties. The others' runs from each commit.
  if (group.group.protocol != GroupProtocol::kClassic) {
    for (const TopicProgress& topic : group.topics) {
      if (!topic.memory->abandoned && topic.memory->committed_at) {
        since = std::min(since, topic.memory->committed_at);
      }
    }
  }
  return *since + *retention;
}

Finding DetectOffsetsExpiring(const GroupProgress& group) {
  const Cycle& cycle = group.cycle;
  if (group.expect == Expect::kAuto || !group.group.members.empty()) return Finding::Clear();
  const std::optional<Time> expiry = OffsetsExpiryOf(group);
  if (!expiry) return Finding::Unclear();
  const RuleSettings& settings = (*group.policy)[AlertKind::kOffsetsExpiring];
  const Duration retention = *cycle.snapshot.offsets_retention;
  const Duration left = *expiry - cycle.now();
  if (left > settings.horizon.value_or(std::min(cycle.Windows(288), retention / 4))) {
    return Finding::Clear();
  }
  return {.condition = Condition::kBad,
          .wait = cycle.WaitOf(settings, 1),
          .explanation = {
              .cause = "offsets_retention",
              .summary = Say("{} will lose its commits in about {}.", group.name(), left),
              .evidence = Say("It has been away for {}, and offsets.retention.minutes is {}.",
                              retention - left, retention),
              .advice = "Run the group before then. Otherwise it starts again wherever "
                        "`auto.offset.reset` says."}};
}

}  // namespace lagwatch
