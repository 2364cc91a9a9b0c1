#include "rules/engine.h"

#include "rules/alert_book.h"
#include "rules/detectors/detectors.h"
#include "rules/group_report.h"
#include "rules/rebalance/rebalance.h"
#include "rules/topic_history.h"

namespace lagwatch {
namespace {

using enum AlertKind;

using TopicDetector = Finding (*)(const GroupProgress&, const TopicProgress&);
constexpr std::array<std::pair<AlertKind, TopicDetector>, 9> kTopicDetectors = {{
    {kLagGrowing, DetectLagGrowing},
    {kHotPartition, DetectHotPartition},
    {kPartitionStuck, DetectPartitionStuck},
    {kLagHigh, DetectLagHigh},
    {kRetentionRisk, DetectRetentionRisk},
    {kRecordsLost, DetectRecordsLost},
    {kOffsetsRewound, DetectOffsetsRewound},
    {kOffsetsSkipped, DetectOffsetsSkipped},
    {kTransactionHanging, DetectGroupAtTransaction},
}};

using GroupDetector = Finding (*)(const GroupProgress&);
constexpr std::array<std::pair<AlertKind, GroupDetector>, 5> kGroupDetectors = {{
    {kGroupStopped, DetectGroupStopped},
    {kRebalanceLoop, DetectRebalanceLoop},
    {kRebalanceStuck, DetectRebalanceStuck},
    {kOffsetsExpiring, DetectOffsetsExpiring},
    {kIdleMembers, DetectIdleMembers},
}};

// Look-ups that one report may ask for. Dormant groups get only a trickle.
constexpr std::size_t kMostQueries = 1000;
constexpr std::size_t kMostDormantQueries = 24;

// A group's findings, which wait until it is known whether a storm explains them.
struct Hearing {
  GroupMemory* memory = nullptr;
  std::optional<Docket> docket;  // Absent if too little is known to judge.
  std::vector<std::shared_ptr<const Policy>> policies;
};

Expect ExpectOf(const Policy& policy, const Life& life) {
  return policy.expect == Expect::kAuto && life.comebacks >= 2 ? Expect::kIntermittent
                                                               : policy.expect;
}

Hearing Examine(const GroupProgress& group) {
  Hearing hearing = {.memory = &group.memory};
  const bool silent = group.expect == Expect::kIgnore || group.dormant();
  if (!silent &&
      !(group.group.described_at && group.group.commits_at && group.cycle.snapshot.metadata_at)) {
    return hearing;
  }
  Docket& docket =
      hearing.docket.emplace(Docket{.group = group.name(), .observed = group.observed});
  if (silent) return hearing;
  for (const auto& [kind, detect] : kGroupDetectors) {
    docket.Add(kind, std::nullopt, *group.policy, detect(group));
  }
  hearing.policies.push_back(group.policy);
  for (const TopicProgress& topic : group.topics) {
    if (topic.memory->abandoned || topic.policy->expect == Expect::kIgnore) continue;
    for (const auto& [kind, detect] : kTopicDetectors) {
      docket.Add(kind, topic.name(), *topic.policy, detect(group, topic));
    }
    if (topic.policy != hearing.policies.back()) hearing.policies.push_back(topic.policy);
  }
  return hearing;
}

void WantLogStarts(const GroupReport& group, const Cycle& cycle, Wanted& wanted) {
  for (const GroupTopicReport& topic : group.topics) {
    if (!topic.retention_headroom || *topic.retention_headroom > cycle.Windows(12)) continue;
    std::vector<PartitionId>& partitions = FindOrAdd(wanted.log_starts, topic.name).partitions;
    for (const PartitionReport& partition : topic.partitions) {
      const auto at = std::ranges::lower_bound(partitions, partition.partition);
      if (at == partitions.end() || *at != partition.partition) {
        partitions.insert(at, partition.partition);
      }
    }
  }
}

Case* LoopOf(Hearing& hearing) {
  if (!hearing.docket) return nullptr;
  const auto found = std::ranges::find(hearing.docket->cases, kRebalanceLoop, &Case::kind);
  return found == hearing.docket->cases.end() ? nullptr : &*found;
}

// Returns the finding on a storm, which belongs to the cluster.
Finding JudgeGroups(RuleState& state, const Cycle& cycle, const Policy& cluster, Report& report) {
  const Snapshot& snapshot = cycle.snapshot;
  AlignByName(state.groups, snapshot.groups, [&](GroupMemory& gone) {
    if (snapshot.groups_complete) Settle(gone.alerts, {.group = gone.name}, cycle, report.alerts);
    return !snapshot.groups_complete;
  });

  std::vector<Hearing> hearings;
  std::vector<StormWitness> witnesses;
  std::vector<AgeQuery> dormant_queries;
  hearings.reserve(snapshot.groups.size());
  report.groups.reserve(snapshot.groups.size());
  bool all_known = snapshot.groups_complete;
  auto memory = state.groups.begin();
  for (const Group& group : snapshot.groups) {
    for (; memory->name != group.name; ++memory) Hold(memory->alerts, report.alerts);
    GroupProgress progress = {.cycle = cycle,
                              .group = group,
                              .memory = *memory++,
                              .policy = cycle.PolicyOf(group.name.view(), std::nullopt)};
    progress.expect = ExpectOf(*progress.policy, progress.memory.life);
    TrackCommits(progress);
    TrackLife(progress);
    MeasureProgress(progress);
    if (progress.dormant() || progress.expect == Expect::kIgnore) {
      MeasureAges(progress, dormant_queries, kMostDormantQueries);
    } else {
      MeasureAges(progress, report.wanted.ages, kMostQueries);
    }
    TrackMembership(progress);

    JudgeQuietGroup(progress, report.groups.emplace_back(FiguresOf(progress)));
    WantLogStarts(report.groups.back(), cycle, report.wanted);
    Hearing& hearing = hearings.emplace_back(Examine(progress));
    all_known = all_known && hearing.docket;
    const Case* loop = LoopOf(hearing);
    if (loop != nullptr || !group.members.empty()) {
      witnesses.push_back(WitnessOf(group, loop != nullptr ? loop->finding : Finding::Clear()));
    }
  }
  for (; memory != state.groups.end(); ++memory) Hold(memory->alerts, report.alerts);
  std::ranges::move(dormant_queries, std::back_inserter(report.wanted.ages));

  const Storm storm =
      cycle.options.cluster_alerts ? DetectRebalanceStorm(witnesses, cluster) : Storm{};
  for (std::size_t i = 0; i < hearings.size(); ++i) {
    Hearing& hearing = hearings[i];
    if (std::ranges::binary_search(storm.groups, hearing.memory->name)) {
      LoopOf(hearing)->finding.condition = Condition::kSuspect;
    }
    if (hearing.docket) {
      Settle(hearing.memory->alerts, std::move(*hearing.docket), cycle, report.alerts);
    } else {
      Hold(hearing.memory->alerts, report.alerts);
    }
    ApplyAlerts(hearing.memory->alerts, report.groups[i]);
  }
  return storm.groups.empty() && !all_known ? Finding::Unclear() : storm.finding;
}

void JudgeCluster(RuleState& state, const Cycle& cycle, const Policy& cluster, Finding storm,
                  Report& report) {
  Docket docket = {.observed = cycle.observed};
  docket.Add(kBlind, std::nullopt, cluster, DetectBlind(cycle, cluster));
  docket.Add(kRebalanceStorm, std::nullopt, cluster, std::move(storm));
  if (cycle.options.cluster_alerts && cycle.options.shard.index == 0) {
    TrackBrokers(state, cycle);
    docket.Add(kUnderReplicated, std::nullopt, cluster, DetectUnderReplicated(cycle, cluster));
    docket.Add(kUnderMinIsr, std::nullopt, cluster, DetectUnderMinIsr(cycle, cluster));
    docket.Add(kPartitionOffline, std::nullopt, cluster, DetectPartitionOffline(cycle, cluster));
  }
  std::vector<std::shared_ptr<const Policy>> policies;
  for (const TopicMemory& memory : state.topics) {
    const Topic* topic = FindNamed(cycle.snapshot.topics, memory.name.view());
    if (topic != nullptr)
      report.topics.push_back({.name = topic->name, .isr_shrinks = memory.isr_shrinks});
    if (!cycle.options.cluster_alerts ||
        (topic != nullptr && !(topic->watched && topic->exported))) {
      continue;
    }
    const Policy& policy = *policies.emplace_back(cycle.PolicyOf(std::nullopt, memory.name.view()));
    const bool seen = topic != nullptr;
    docket.Add(kTransactionHanging, memory.name, policy,
               seen ? DetectTransactionHanging(cycle, memory, policy) : Finding::Unclear());
    docket.Add(kDeadLettersGrowing, memory.name, policy,
               seen ? DetectDeadLetters(cycle, memory, policy) : Finding::Unclear());
  }
  Settle(state.alerts, std::move(docket), cycle, report.alerts);
}

std::size_t MostSamples(const RuleState& state, const RuleOptions& options) {
  std::size_t series = 1;
  for (const GroupMemory& group : state.groups)
    series += group.life.alive ? group.topics.size() : 0;
  return std::clamp<std::size_t>(options.history_bytes * 2 / 3 / sizeof(LagSample) / series, 20,
                                 96);
}

}  // namespace

Report Evaluate(RuleState& state, const Snapshot& snapshot, const RuleOptions& options) {
  if (!snapshot.cluster_id.empty()) {
    // Another cluster at the same address shares nothing with this one.
    if (!state.cluster_id.empty() && state.cluster_id != snapshot.cluster_id) state = {};
    state.cluster_id = snapshot.cluster_id;
  }
  Cycle cycle = {.snapshot = snapshot, .options = options, .state = state};
  cycle.observed = cycle.Observed(state.at, snapshot.at);
  // While no broker answers, each cycle runs into its deadline, which may be many intervals.
  if (!snapshot.metadata_at && state.at && snapshot.at - *state.at < std::chrono::seconds(15)) {
    cycle.observed = std::max(Duration{}, snapshot.at - *state.at);
  }
  cycle.metadata_observed = cycle.Observed(state.metadata_at, snapshot.metadata_at);
  cycle.most_samples = MostSamples(state, options);
  state.at = snapshot.at;
  state.metadata_at = snapshot.metadata_at;
  state.watched_for += cycle.observed;

  Report report = {.at = snapshot.at, .watched_for = state.watched_for};
  const std::shared_ptr<const Policy> cluster = cycle.PolicyOf(std::nullopt, std::nullopt);
  TrackTopics(state, cycle);
  Finding storm = JudgeGroups(state, cycle, *cluster, report);
  JudgeCluster(state, cycle, *cluster, std::move(storm), report);
  state.knows_all_groups = snapshot.groups_complete;

  std::ranges::stable_sort(report.alerts, std::greater(), [](const Alert& alert) {
    return std::pair(alert.phase == AlertPhase::kFiring, alert.severity);
  });
  return report;
}

}  // namespace lagwatch
