#include "rules/group_report.h"

#include "model/phrase.h"
#include "rules/detectors/detectors.h"
#include "rules/lag_history.h"

namespace lagwatch {
namespace {

PartitionProblem ProblemOf(const GroupProgress& group, const TopicProgress& topic,
                           const PartitionProgress& partition) {
  using enum PartitionProblem;
  if (topic.memory->abandoned || group.dormant()) return kNone;
  if (partition.leaderless) return kNoLeader;
  if (partition.at_open_transaction && partition.log->held_for >= group.cycle.Windows(0.5)) {
    return kOpenTransaction;
  }
  if (!partition.commit->committed &&
      FromSeconds(partition.commit->waiting_for) >=
          std::max(2 * group.commit_gap.value_or(Duration{}), group.cycle.Windows(0.2))) {
    return kNoCommit;
  }
  return std::ranges::binary_search(topic.memory->loss.partitions, partition.id) ? kRecordsLost
                                                                                 : kNone;
}

GroupTopicReport FiguresOf(const GroupProgress& group, const TopicProgress& topic) {
  const GroupTopicMemory& memory = *topic.memory;
  GroupTopicReport report = {.name = topic.name(),
                             .abandoned = memory.abandoned,
                             .age = topic.age,
                             .consume_rate = topic.consume_rate,
                             .commit_gap = topic.commit_gap,
                             .lost_records = memory.lost_records,
                             .skipped_records = memory.skipped_records,
                             .rewound_records = memory.rewound_records,
                             .history = memory.history};
  if (const TopicCommits* commits = FindNamed(group.group.commits, topic.name().view())) {
    for (const Commit& commit : commits->partitions) {
      if (const auto lag = LagOf(*topic.topic, commit)) report.lag = report.lag.value_or(0) + *lag;
    }
  }
  for (const PartitionProgress& partition : topic.partitions) {
    const PartitionProblem problem = ProblemOf(group, topic, partition);
    // A dormant group's many partitions would fill the report with bounds that say nothing.
    const bool waits = partition.age && partition.age->value > Duration{} &&
                       !(group.dormant() && partition.age->lower_bound);
    if (problem != PartitionProblem::kNone || waits) {
      report.partitions.push_back(
          {.partition = partition.id, .problem = problem, .age = partition.age});
    }
    if (partition.backlog > kMarkerLag && partition.stalling()) {
      report.stuck_for = std::max(report.stuck_for, std::optional(partition.stalled_for()));
    }
    if (partition.log->ends.size() > 1) report.input_rate = topic.input_rate;
  }
  report.partitions.shrink_to_fit();
  if (memory.committed_at) {
    report.commit_age = std::max(Duration{}, group.cycle.now() - *memory.committed_at);
  }
  if (memory.abandoned) return report;
  const double gain = topic.consume_rate.value_or(0) - topic.input_rate;
  if (IsBehind(group.cycle, topic) && gain > 0.02 * topic.input_rate) {
    report.catch_up = FromSeconds(std::min(static_cast<double>(topic.backlog) / gain, 1e9));
  }
  if (const auto needed = MembersToKeepUp(group, topic)) {
    report.members_needed = std::min(*needed, static_cast<std::int32_t>(topic.partitions.size()));
  }
  if (const auto headroom = HeadroomOf(group, topic)) report.retention_headroom = headroom->left;
  return report;
}

std::pair<Verdict, std::string> QuietVerdict(const GroupProgress& group) {
  const Life& life = group.memory.life;
  if (group.expect == Expect::kIgnore) return {Verdict::kIgnored, "It raises no alerts."};
  if (!group.group.described_at || !group.group.commits_at) {
    return {Verdict::kUnknown, "Its coordinator has not answered."};
  }
  if (group.group.members.empty() && group.group.commits.empty() &&
      group.expect == Expect::kAlways) {
    return {Verdict::kUnknown, "Kafka has no member and no commit for it. Is the name right?"};
  }
  if (group.dormant()) return {Verdict::kDormant, "Never seen alive."};
  bool waiting = false;
  bool behind = false;
  for (const TopicProgress& topic : group.topics) {
    if (topic.memory->abandoned) continue;
    if (!topic.complete) {
      return {Verdict::kUnknown, Say("Some end offsets of {} are not known.", topic.name())};
    }
    waiting = waiting || std::ranges::any_of(topic.partitions, [](const auto& partition) {
                return partition.backlog > kMarkerLag;
              });
    behind = behind || IsBehind(group.cycle, topic);
  }
  if (!group.running()) {
    return {Verdict::kResting, waiting ? "It is not running, and records wait for its return."
                                       : "It is not running, and nothing waits."};
  }
  if (waiting && !group.commit_gap) {
    return {Verdict::kLearning, "Records wait, and its commit rhythm is not known yet."};
  }
  if (behind && life.watched_for < group.cycle.Windows(2.5)) {
    return {Verdict::kLearning, "It has a backlog, and the trend is not known yet."};
  }
  return {Verdict::kHealthy, behind ? "It has a backlog, which is not growing." : "It keeps up."};
}

void Mark(GroupReport& report, const Alert& alert, PartitionProblem problem) {
  GroupTopicReport* topic = FindNamed(report.topics, alert.topic->view());
  if (topic == nullptr) return;
  for (const PartitionId id : alert.explanation.partitions) {
    auto at = std::ranges::lower_bound(topic->partitions, id, {}, &PartitionReport::partition);
    if (at == topic->partitions.end() || at->partition != id) {
      at = topic->partitions.insert(at, {.partition = id});
    }
    if (at->problem == PartitionProblem::kNone) at->problem = problem;
  }
}

}  // namespace

GroupReport FiguresOf(const GroupProgress& group) {
  GroupReport report = {.name = group.name(),
                        .expect = group.expect,
                        .owners = group.memory.owners,
                        .membership = group.memory.membership.history,
                        .idle_members = IdleMembersOf(group),
                        .commits = group.memory.commits,
                        .offsets_expire_at = OffsetsExpiryOf(group)};
  report.topics.reserve(group.topics.size());
  for (const TopicProgress& topic : group.topics) report.topics.push_back(FiguresOf(group, topic));
  return report;
}

void JudgeQuietGroup(const GroupProgress& group, GroupReport& report) {
  std::tie(report.verdict, report.reason) = QuietVerdict(group);
}

void ApplyAlerts(std::span<const AlertMemory> alerts, GroupReport& report) {
  for (const AlertMemory& memory : alerts) {
    const Alert& alert = memory.alert;
    if (alert.severity == Severity::kInfo) continue;
    Verdict verdict = Verdict::kPending;
    if (alert.phase == AlertPhase::kFiring) {
      verdict = alert.severity == Severity::kCritical ? Verdict::kCritical : Verdict::kWarning;
      if (alert.kind == AlertKind::kPartitionStuck) Mark(report, alert, PartitionProblem::kStuck);
      if (alert.kind == AlertKind::kHotPartition) Mark(report, alert, PartitionProblem::kHot);
    }
    if (verdict < report.verdict) {
      report.verdict = verdict;
      report.reason = alert.explanation.summary;
    }
  }
}

}  // namespace lagwatch
