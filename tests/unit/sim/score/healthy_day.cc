// Days of harmless churn, and of groups that only look sick. Seeds in a row go through every kind.
#include <array>
#include <memory>

#include "model/phrase.h"
#include "tests/unit/sim/score/scenario.h"

namespace lagwatch::score {
namespace {

constexpr double kNuisanceChance = 0.15;
constexpr int kMostDeploysInARow = 3;  // More, minutes apart, would be a restart loop.

// Patience is in windows, so what is harmless at the default window shrinks with a shorter one.
Duration Harmless(const HealthyDay& s, Duration at_default) {
  return std::min(at_default, s.Windows(Seconds(at_default) / Seconds(5min)));
}

// For a day that only the members explain. Those of a streams or share group take the tail.
void Joins(HealthyDay& s) {
  if (s.only_protocol) s.sim.tailed = true;
  if (s.shape.protocol == GroupProtocol::kSimple) s.shape.protocol = GroupProtocol::kClassic;
}

void CommitsPromptly(HealthyDay& s) {
  s.commit_count_seconds = 0;
  s.shape.commit_every = std::min<Duration>(s.shape.commit_every, 5s);
}

void AddDeploys(HealthyDay& s) {
  const Duration pace = s.random.Span(20s, 2min);
  // Kafka Streams closes without leaving the group.
  const PodExit exit = s.shape.assignor == "stream" ? PodExit::kKill : PodExit::kClean;
  int in_a_row = 0;
  for (Duration at = s.random.Span(30min, 4h); at < 24h;) {
    s.group->DeployAt(at, pace, exit);
    const bool hotfix = ++in_a_row < kMostDeploysInARow && s.random.Chance(0.25);
    if (!hotfix) in_a_row = 0;
    at += (s.shape.members * pace) + (hotfix ? s.random.Span(7min, 20min) : s.random.Span(2h, 6h));
  }
  s.Tell("It has a rolling deploy every few hours, and some in quick succession.");
}

// A static member that is scaled away cannot be told from one that keeps crashing.
void AddAutoscaling(HealthyDay& s) {
  if (s.shape.static_members) return;
  const Duration period = s.random.Span(10min, 2h);
  s.group->AutoscaleEvery(period, s.random.Int(1, 3));
  s.Tell(Say("It scales up and down every {}.", period));
}

// The producers rest for a while in every few hours.
void AddQuietSpells(HealthyDay& s, Duration aborting = {}) {
  for (Duration at = s.random.Span(1h, 3h); at < 24h; at += s.random.Span(3h, 6h)) {
    s.sim.At(at - aborting, [&s, aborting] { s.topic->spec.aborting = aborting > 0s; });
    s.topic->RateAt(at, 0);
    at += s.random.Span(12min, 2h);
    s.sim.At(at, [&s] { s.topic->spec.aborting = false; });
    s.topic->RateAt(at, s.log.records_per_second);
  }
  s.Tell("Its input stops for up to 2h in every few hours.");
}

void Steady(HealthyDay& s) {
  s.log.daily_wave = s.random.Real(0.3, 0.9);
  s.Begin();
}

void Deploys(HealthyDay& s) {
  s.churn = true;
  s.Begin();
  AddDeploys(s);
}

void Autoscaler(HealthyDay& s) {
  s.churn = true;
  Joins(s);
  s.shape.static_members = false;
  s.Begin();
  AddAutoscaling(s);
}

// Every node takes its turn, so no one member fails again and again.
void SpotNodes(HealthyDay& s) {
  s.churn = true;
  Joins(s);
  CommitsPromptly(s);
  s.topic_names.resize(1);
  s.log.partitions = s.shape.members = s.random.Pick({3, 6, 12});
  s.Begin();
  const Duration life = std::max<Duration>(30min, s.Windows(6));
  const Duration period = Scaled(life, s.random.Real(1, 4)) / s.shape.members;
  s.sim.Every(period, [&s, period] {
    const auto pod = static_cast<int>(s.sim.elapsed() / period % s.shape.members);
    s.group->Restart(pod, s.random.Pick({PodExit::kClean, PodExit::kKill}), s.random.Span(5s, 30s),
                     true);
  });
  s.Tell(Say("A pod moves to a new host every {}, with or without notice.", period));
}

void CronJob(HealthyDay& s) {
  s.churn = true;
  s.guaranteed = false;
  Joins(s);
  CommitsPromptly(s);
  s.shape.static_members = false;
  const auto period = s.random.Pick<Duration>({1min, 10min, 10min, 30min, 1h, 6h});
  const Duration run = std::max<Duration>(25s, period / 15);
  s.headroom = 8 * Seconds(period) / Seconds(run);
  s.Begin();
  s.group->RunEvery(period, run);
  s.learnt_by = 2 * period;
  s.tolerates = [&s, period](const Alert& alert) {
    return alert.kind == AlertKind::kGroupStopped && alert.severity == Severity::kWarning &&
           *alert.fired_at <= s.sim.began() + period + s.sim.options.interval;
  };
  s.Tell(Say("It runs for {} in every {}.", run, period));
}

void SlowCommitter(HealthyDay& s) {
  s.commit_count_seconds = 0;
  s.shape.commit_every = s.random.Pick<Duration>({3min, 10min, 30min, 1h});
  s.Begin();
}

void CommitsByCount(HealthyDay& s) {
  s.commit_count_seconds = s.random.Real(5, 300);
  s.Begin();
  AddQuietSpells(s);
}

void RetryTopic(HealthyDay& s) {
  s.guaranteed = false;
  CommitsPromptly(s);
  s.topic_names = {"orders-retry"};
  s.sim.PolicyOf("orders-retry").retry = true;
  s.shape.delay = s.random.Pick<Duration>({1min, 10min, 15min, 30min});
  const bool in_bursts = s.random.Chance(0.5);
  s.Begin();
  if (!in_bursts) return;
  s.topic->RateAt(0s, 0);
  for (Duration at = s.random.Span(10min, 2h); at < 24h; at += s.random.Span(5min, 4h)) {
    s.topic->BurstAt(at, s.random.Int(1, 50));
  }
  s.Tell("Its records come only in bursts.");
}

void DelayConsumer(HealthyDay& s) {
  CommitsPromptly(s);
  s.shape.delay = s.random.Span(2min, 30min);
  s.Begin();
}

void PerPodGroups(HealthyDay& s) {
  s.guaranteed = false;
  Joins(s);
  CommitsPromptly(s);
  s.topic_names.resize(1);
  s.log.partitions = s.random.Int(1, 3);
  s.shape.members = 1;
  s.shape.static_members = false;
  s.shape.from_latest = true;
  s.group_name = "cache-sync-7d9f8b6c5-x2k4p";
  s.Begin();
  Duration at{};
  for (const char* name : {"cache-sync-5c6b97f44-hj7wn", "cache-sync-68f5d4c7b-t6vlc"}) {
    at += s.random.Span(20min, 11h);
    s.sim.At(at, [&s, name] {
      s.group->StopAt(s.sim.elapsed() + s.random.Span(0s, 30s));
      s.group = &s.sim.Group(name, s.shape);
    });
  }
}

void StreamsPurge(HealthyDay& s) {
  CommitsPromptly(s);
  s.shape.protocol = GroupProtocol::kClassic;
  s.shape.cooperative = true;
  s.shape.assignor = "stream";
  s.shape.commit_every = 30s;
  s.topic_names = {"billing-counts-repartition"};
  s.sim.late_commits = 0.1;
  s.Begin();
  s.sim.Every(30s, [&s] {
    for (const SimGroup::Cursor& cursor : s.group->cursors) {
      s.topic->partitions[static_cast<std::size_t>(cursor.partition)].start =
          cursor.committed.value_or(0);
    }
  });
  // Probing rebalances go on while standby tasks warm up.
  s.sim.At(s.random.Span(1h, 20h),
           [&s] { s.sim.Every(10min, [&s] { s.group->Rebalance(); }, 2h); });
}

void LagAtRest(HealthyDay& s) {
  s.log.transactional = s.random.Chance(0.6);
  s.shape.commit_style =
      s.log.transactional ? CommitStyle::kAfterLastRecord : CommitStyle::kLastRecord;
  s.Begin();
  AddQuietSpells(s);
}

void AbortedTail(HealthyDay& s) {
  s.log.transactional = true;
  s.log.records_per_second = std::max<double>(s.log.records_per_second, s.log.partitions);
  s.shape.commit_style = CommitStyle::kAfterLastRecord;
  s.Begin();
  AddQuietSpells(s, s.random.Span(5s, Harmless(s, 2min)));
  s.tolerates = [](const Alert& alert) {
    return alert.kind == AlertKind::kPartitionStuck && alert.severity == Severity::kWarning;
  };
}

void NeverCommits(HealthyDay& s) {
  Joins(s);
  s.shape.never_commits = true;
  s.Begin();
}

void Pauses(HealthyDay& s) {
  s.headroom = s.random.Real(8, 20);
  s.Begin();
  s.group->PauseEvery(s.random.Span(10min, 1h), Harmless(s, 3min));
}

void SlowBatches(HealthyDay& s) {
  s.Begin();
  s.sim.Every(s.random.Span(1h, 3h), [&s] {
    s.group->Hang(s.random.Int(0, s.shape.members - 1), s.random.Span(30s, Harmless(s, 3min)));
  });
}

void Bursts(HealthyDay& s) {
  s.Begin();
  for (Duration at = s.random.Span(1h, 3h); at < 24h; at += s.random.Span(2h, 5h)) {
    const double seconds = s.random.Real(60, 1800);
    const Duration lasts = s.random.Span(5s, Harmless(s, 3min));
    s.topic->RateAt(at, s.log.records_per_second * (1 + (seconds / Seconds(lasts))));
    s.topic->RateAt(at + lasts, s.log.records_per_second);
    s.Tell(Say("At {}, {} of input comes within {}.", at, FromSeconds(seconds), lasts));
  }
}

void ThinTopic(HealthyDay& s) {
  s.log.records_per_second = s.random.Magnitude(1.0 / 3600, 1.0 / 30);
  s.Begin();
}

void RolloutMovesOffATopic(HealthyDay& s) {
  Joins(s);
  s.topic_names = {"orders", "refunds"};
  s.split = s.shape.static_members = false;
  s.Begin();
  const Duration at = s.random.Span(2h, 20h);
  for (int pod = 0; pod < s.shape.members; ++pod) {
    s.sim.At(at + (pod * 40s), [&s, pod] {
      s.group->spec.subscriptions = {{"orders"}};
      s.group->Subscribe(pod, {"orders"});
      s.group->Restart(pod, PodExit::kClean, 10s, true);
    });
  }
  s.Tell(Say("From {} it reads only orders.", at));
}

struct Kind {
  std::string_view name;
  void (*begin)(HealthyDay&);
  bool takes_churn = true;  // Deploys and autoscaling can be added to it.
};

constexpr std::array<Kind, 19> kKinds = {{
    {"daily_cycle", Steady},
    {"deploys", Deploys, false},
    {"autoscaler", Autoscaler, false},
    {"spot_nodes", SpotNodes, false},
    {"cron_job", CronJob, false},
    {"slow_committer", SlowCommitter},
    {"commits_by_count", CommitsByCount},
    {"retry_topic", RetryTopic},
    {"delay_consumer", DelayConsumer},
    {"per_pod_groups", PerPodGroups, false},
    {"streams_purge", StreamsPurge},
    {"lag_at_rest", LagAtRest},
    {"aborted_tail", AbortedTail},
    {"never_commits", NeverCommits},
    {"pauses", Pauses},
    {"slow_batches", SlowBatches},
    {"bursts", Bursts},
    {"thin_topic", ThinTopic},
    {"moves_off_a_topic", RolloutMovesOffATopic, false},
}};

}  // namespace

HealthyDay::HealthyDay(std::uint64_t seed, std::optional<GroupProtocol> only)
    : Scenario(seed, only) {
  const Kind& chosen = kKinds[seed % kKinds.size()];
  kind = chosen.name;
  headroom = random.Real(4, 10);
  log.daily_wave = random.Pick({0.0, random.Real(0, 0.6)});
  Tell(Say("A healthy day: {}.", kind));
  chosen.begin(*this);
  if (chosen.takes_churn && random.Chance(2 * kNuisanceChance)) AddDeploys(*this);
  if (chosen.takes_churn && random.Chance(kNuisanceChance)) AddAutoscaling(*this);
  // These come after a cron job's first runs, which they would otherwise hide.
  const Duration earliest = std::max<Duration>(learnt_by, 2h) + 1h;
  if (random.Chance(kNuisanceChance)) {
    sim.KafkaDownAt(random.Span(earliest, 23h), random.Span(30s, 20min), random.Chance(0.5));
  }
  if (random.Chance(kNuisanceChance)) {
    sim.LagwatchDownAt(random.Span(earliest, 23h), random.Span(15s, 1h));
  }
}

}  // namespace lagwatch::score
