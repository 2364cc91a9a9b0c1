#include "daemon/check/judges.h"

#include <set>

#include "rules/cycle.h"
#include "rules/engine.h"
#include "rules/incidents/precedence.h"

namespace lagwatch {
namespace {

// By then the configured window has named any stall itself.
constexpr int kShortJudgeReachInWindows = 3;

// Kafka waits 45 s by default for a member that has gone without a word, as Kafka Streams' do.
constexpr Duration kLongestHandOver = std::chrono::minutes(1);

// Whether the group's members are changing, and nothing has stood still for longer than that takes.
bool IsHandingOver(const Group& group, const GroupReport& report, Time now) {
  const bool joined = std::ranges::any_of(report.membership.timeline, [&](const auto& event) {
    return event.kind == TimelineEvent::Kind::kJoined && now - event.at < kLongestHandOver;
  });
  return (joined || IsRebalancing(group.state)) &&
         std::ranges::none_of(report.topics, [](const GroupTopicReport& topic) {
           return !topic.abandoned && topic.stuck_for > kLongestHandOver;
         });
}

// Makes a group's standstill pending, so that the look goes on until the hand-over is due.
void AwaitHandOver(GroupReport& group, std::vector<Alert>& alerts) {
  Verdict verdict = Verdict::kPending;
  for (Alert& alert : alerts) {
    if (alert.group != group.name || alert.phase != AlertPhase::kFiring) continue;
    if (alert.kind != AlertKind::kRebalanceLoop && AwaitsRecovery(alert.kind)) {
      alert.phase = AlertPhase::kPending;
      alert.fired_at.reset();
      alert.causes.clear();
    } else if (alert.severity != Severity::kInfo) {
      const bool critical = alert.severity == Severity::kCritical;
      verdict = std::min(verdict, critical ? Verdict::kCritical : Verdict::kWarning);
    }
  }
  group.verdict = std::max(group.verdict, verdict);
}

// Whether an alert of the short window's is about trouble that only it can have seen yet. To it, a
// rollout's steps are far apart, and one slow batch in the past is a stall that has yet to recover.
bool IsNews(const Alert& alert, const GroupReport& brief, const GroupReport& usual) {
  if (!alert.topic) return true;
  const GroupTopicReport* known = FindNamed(usual.topics, alert.topic->view());
  if (known != nullptr && known->abandoned) return false;
  const GroupTopicReport* topic = FindNamed(brief.topics, alert.topic->view());
  return alert.kind != AlertKind::kPartitionStuck || topic == nullptr || topic->stands;
}

// Whether the short window's report on a group says more than the configured one's.
bool SaysMore(const Group& group, const GroupReport& brief, const GroupReport& usual,
              std::span<const Alert> alerts) {
  if (usual.verdict <= Verdict::kWarning) return false;
  // Only a long past shows a habit of stopping, or a successor.
  const bool excused = usual.verdict == Verdict::kResting &&
                       (usual.expect == Expect::kIntermittent || usual.all_clear);
  if (group.members.empty() && excused) return false;
  if (brief.verdict <= Verdict::kPending) {
    return brief.verdict < usual.verdict &&
           std::ranges::any_of(
               alerts,
               [&](const Alert& alert) {
                 const bool counts = brief.verdict == Verdict::kPending || alert.fired_at;
                 return alert.group == brief.name && alert.severity != Severity::kInfo && counts &&
                        IsNews(alert, brief, usual);
               });
  }
  if (usual.verdict == Verdict::kLearning) return true;
  return brief.verdict < usual.verdict && brief.verdict != Verdict::kLearning;
}

}  // namespace

Judges::Judges(RuleOptions rules, Duration short_window) : rules_(std::move(rules)) {
  if (short_window >= rules_.window) return;
  RuleOptions& brief = short_rules_.emplace(rules_);
  brief.window = short_window;
  brief.longest_past = kShortJudgeReachInWindows * rules_.window;
  // A short window shrinks every time in the rules, but a sink that commits hourly still does.
  const Duration most_gap =
      Cycle{.snapshot = {}, .options = rules_, .state = state_}.Of(kMaxCommitGap);
  auto patient =
      std::make_shared<std::map<std::shared_ptr<const Policy>, std::shared_ptr<const Policy>>>();
  brief.policy = [lookup = rules_.policy, most_gap, patient](auto group, auto topic) {
    const std::shared_ptr<const Policy> policy = lookup(group, topic);
    std::shared_ptr<const Policy>& own = (*patient)[policy];
    if (!own) {
      auto copy = std::make_shared<Policy>(*policy);
      copy->max_commit_gap = policy->max_commit_gap.value_or(most_gap);
      own = std::move(copy);
    }
    return own;
  };
}

Publication Judges::Judge(Snapshot snapshot) {
  Publication seen = {.snapshot = std::move(snapshot),
                      .cluster_name = rules_.cluster_name,
                      .interval = rules_.interval,
                      .window = short_rules_.value_or(rules_).window,
                      .shard = rules_.shard};
  Report& report = seen.report = Evaluate(state_, seen.snapshot, rules_);
  if (!short_rules_) return seen;
  Report brief = Evaluate(short_state_, seen.snapshot, *short_rules_);
  std::set<Name> taken;
  for (std::size_t i = 0; i < report.groups.size(); ++i) {
    GroupReport& group = report.groups[i];
    for (const GroupTopicReport& topic : brief.groups[i].topics) {
      if (GroupTopicReport* own = FindNamed(group.topics, topic.name.view())) {
        own->progress_age = topic.progress_age;
      }
    }
    if (IsHandingOver(seen.snapshot.groups[i], brief.groups[i], report.at))
      AwaitHandOver(brief.groups[i], brief.alerts);
    if (!SaysMore(seen.snapshot.groups[i], brief.groups[i], group, brief.alerts)) continue;
    group = std::move(brief.groups[i]);
    taken.insert(group.name);
  }
  const auto is_brief = [&](const Alert& alert) {
    return !alert.group || taken.contains(*alert.group);
  };
  std::erase_if(report.alerts, is_brief);
  std::ranges::copy_if(brief.alerts, std::back_inserter(report.alerts), is_brief);
  std::ranges::stable_sort(report.alerts, std::greater(), [](const Alert& alert) {
    return std::pair(alert.phase == AlertPhase::kFiring, alert.severity);
  });
  std::ranges::move(brief.wanted.ages, std::back_inserter(report.wanted.ages));
  return seen;
}

}  // namespace lagwatch
