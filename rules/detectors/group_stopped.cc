#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectGroupStopped(const GroupProgress& group) {
  const Cycle& cycle = group.cycle;
  const Life& life = group.memory.life;
  const RuleSettings& settings = (*group.policy)[AlertKind::kGroupStopped];
  if (group.moved) return Finding::Clear();
  if (!group.group.members.empty()) {
    // A member that crashes on start is no recovery.
    return life.back_for < cycle.Windows(0.5) ? Finding::Unclear() : Finding::Clear();
  }
  if (CannotCommit(cycle.snapshot, group.group)) return Finding::Unclear();

  const bool unjoined = life.self_assigned || group.group.protocol == GroupProtocol::kSimple;
  const std::int64_t min_lag = settings.min_lag.value_or(unjoined ? 100 : 1);
  std::int64_t backlog = 0;
  Duration waited{};
  std::vector<std::string> topics;
  std::optional<Age> age;
  bool complete = cycle.snapshot.metadata_at.has_value();
  for (const TopicProgress& topic : group.topics) {
    if (topic.memory->abandoned || topic.policy->expect == Expect::kIgnore) continue;
    complete = complete && topic.complete;
    const std::int64_t before = backlog;
    for (const PartitionProgress& partition : topic.partitions) {
      if (partition.backlog <= kMarkerLag || partition.at_open_transaction) continue;
      backlog += partition.backlog;
      waited = std::max(waited, FromSeconds(partition.commit->waiting_for));
    }
    if (backlog > before) topics.emplace_back(topic.name().view());
    if (topic.age && (!age || topic.age->value > age->value)) age = topic.age;
  }
  if (backlog == 0 || backlog < min_lag) return complete ? Finding::Clear() : Finding::Unclear();

  Duration patience = cycle.WaitOf(settings, 1);
  if (unjoined) {
    patience = std::max(patience, group.commit_gap ? 3 * *group.commit_gap + cycle.Windows(0.5)
                                                   : group.max_commit_gap());
  }
  if (group.expect == Expect::kIntermittent) patience = std::max(patience, group.max_idle());
  const Duration lasted = std::min(life.idle_for, waited);
  const bool overdue =
      group.expect == Expect::kIntermittent ? life.idle_for >= patience : lasted >= patience;
  if (!overdue && (unjoined || group.expect == Expect::kIntermittent) && lasted * 2 < patience) {
    return Finding::Clear();
  }
  const bool established = group.expect == Expect::kAlways || life.ran_for >= cycle.Windows(12);
  return {.condition = overdue ? Condition::kBad : Condition::kSuspect,
          .severity = established ? Severity::kCritical : Severity::kWarning,
          .explanation = {
              .cause = "no_members",
              .summary =
                  Say("{} has stopped, with {} waiting.", group.name(), CountOf(backlog, "record")),
              .evidence = Say("It has had no member and no commit for {}{}, while records wait on "
                              "{}.{}",
                              life.alive ? "" : "at least ", life.idle_for, ListOf(topics),
                              SayAge("It is", age)),
              .advice = "Check why its consumers are not running. If it stops on purpose, set "
                        "`expect: intermittent` or `expect: ignore` for it."}};
}

}  // namespace lagwatch
