#include "daemon/serve/poll_loop.h"

#include "daemon/poll.h"
#include "daemon/serve/allocator.h"
#include "model/phrase.h"
#include "rules/engine.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using enum metrics::Metric;

RecordedSettings SettingsOf(const RuleOptions& rules) {
  return {.interval = rules.interval,
          .window = rules.window,
          .cluster_name = rules.cluster_name,
          .shard_index = rules.shard.index,
          .shard_count = rules.shard.count,
          .cluster_alerts = rules.cluster_alerts};
}

void LogChanges(const Report& report) {
  for (const Alert& alert : report.alerts) {
    const bool resolved = alert.phase == AlertPhase::kResolved;
    if (!resolved && alert.fired_at != report.at) continue;
    LogFields fields = {{"alert", std::string(ToString(alert.kind))},
                        {"severity", std::string(ToString(alert.severity))}};
    if (alert.group) fields.push_back({"group", Word(*alert.group)});
    if (alert.topic) fields.push_back({"topic", Word(*alert.topic)});
    fields.push_back({"incident", alert.incident});
    if (resolved) {
      fields.push_back({"after", Word(report.at - *alert.fired_at)});
      Log(LogSeverity::kInfo, alert.released ? "RELEASED" : "RESOLVED", fields);
      continue;
    }
    fields.push_back({"cause", alert.explanation.cause});
    Log(alert.severity == Severity::kInfo ? LogSeverity::kInfo : LogSeverity::kWarning,
        Say("FIRING {} {}", alert.explanation.summary, DescriptionOf(alert)), fields);
  }
}

// What a first poll must know of the groups that a journal has restored.
Wanted WantedAtStart(const RuleState& state, Time now, Duration window) {
  Wanted wanted;
  for (const GroupMemory& group : state.groups) {
    if (!group.alerts.empty()) wanted.missing_groups.push_back(group.name);
    if (group.commits_at > now - window && group.life.watched_for >= window) {
      wanted.remembered.push_back(group.name);
    }
  }
  return wanted;
}

bool IsSecured(const ConnectionOptions& connection) {
  const auto protocol = connection.properties.find("security.protocol");
  return protocol != connection.properties.end() && Lowercase(protocol->second) != "plaintext";
}

void CountCollector(const Collector& collector, metrics::OwnMetrics& own) {
  own.Add(kCollectorErrors, 0, {"metadata", "unreachable"});
  for (const CollectorErrorCount& errors : collector.error_counts()) {
    own.Set(kCollectorErrors, static_cast<double>(errors.count), {errors.collector, errors.reason});
  }
  const LookBackCounts look_back = collector.look_back_counts();
  own.Set(kLookBackBytes, static_cast<double>(look_back.bytes));
  own.Set(kLookBackEnds, static_cast<double>(look_back.ends));
  own.Set(kLookBackSeconds, Seconds(look_back.took));
  const TailCounts tail = collector.tail_counts();
  own.Set(kOffsetsTopicRecords, static_cast<double>(tail.records));
  for (const auto& [reason, count] :
       {std::pair("unknown_type", tail.unknown_types),
        std::pair("unknown_version", tail.unknown_versions),
        std::pair("unknown_tag", tail.unknown_tags), std::pair("malformed", tail.malformed)}) {
    own.Set(kOffsetsTopicUndecodable, static_cast<double>(count), {reason});
  }
}

void CountJournal(const JournalStats& stats, metrics::OwnMetrics& own) {
  own.Set(kJournalUp, stats.up ? 1 : 0);
  own.Set(kJournalBytes, static_cast<double>(stats.disk_bytes));
  if (stats.oldest) own.Set(kJournalOldest, UnixSeconds(*stats.oldest));
  own.Set(kJournalWrittenBytes, static_cast<double>(stats.written_bytes));
  own.Set(kJournalErrors, static_cast<double>(stats.errors));
  own.Set(kJournalDropped, static_cast<double>(stats.dropped_snapshots));
}

}  // namespace

void PublishEmptyPage(Responder& responder, metrics::OwnMetrics& own) {
  responder.Publish(nullptr, {.kafka_families = false}, own.Render());
}

PollLoop::PollLoop(Config config, Responder& responder, std::shared_ptr<metrics::OwnMetrics> own)
    : responder_(responder), own_(std::move(own)), notifier_(own_) {
  if (!config.state_dir.empty()) {
    journal_.emplace(JournalOptions{.folder = config.state_dir,
                                    .max_age = config.state_max_age,
                                    .max_bytes = config.state_max_size,
                                    .required = !config.sidecar,
                                    .warn = [](const std::string& message) {
                                      LogLimited(LogSeverity::kWarning, message.substr(0, 200),
                                                 message);
                                    }});
    state_ = journal_->Restore([&](RuleState& state, const Snapshot& snapshot) {
      Evaluate(state, snapshot, config.rules);
    });
    if (state_.at)
      Log(LogSeverity::kInfo, "Restored the journal.", {{"until", FormatTime(*state_.at)}});
    runs_ = journal_->runs();
  }
  clock_ = Clock();
  if (state_.at && *state_.at + (runs_.empty() ? 0s : runs_.back().wall_offset) > clock_() + 1s) {
    Log(LogSeverity::kWarning,
        "The journal ends in the future, so the wall clock is wrong, or was in the last run.");
  }
  BeginRun(runs_, state_, clock_());
  if (journal_) journal_->SetRuns(runs_);
  Apply(std::move(config));
  done_ = std::async(std::launch::async, [this]() noexcept { Run(); });
}

void PollLoop::Apply(Config config) {
  config_ = std::move(config);
  CollectorOptions options = config_.collector;
  options.clock = clock_;
  options.log = [](CollectorLogLevel level, std::string_view key, std::string_view message) {
    // Whoever turns on librdkafka's debugging wants every line.
    if (level == CollectorLogLevel::kDebug) return Log(LogSeverity::kDebug, message);
    LogLimited(static_cast<LogSeverity>(level), key, message);
  };
  if (collector_) {
    collector_->Reconfigure(std::move(options));
  } else {
    collector_.emplace(std::move(options));
  }
  notifier_.Configure(config_.alertmanagers, config_.board);
  if (journal_) journal_->Reconfigure(SettingsOf(config_.rules));
  own_->Set(kPollInterval, Seconds(config_.rules.interval));
  own_->Set(kWindow, Seconds(config_.rules.window));
  own_->Add(kPollOverruns, 0);
}

void PollLoop::Reconfigure(Config config) {
  const std::scoped_lock lock(mutex_);
  next_config_ = std::move(config);
}

bool PollLoop::Stop(Duration patience) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  wake_.NotifyAll();
  collector_->Interrupt();
  const auto began = std::chrono::steady_clock::now();
  // Before the wait, in case the loop is held up, and after it, for what its last cycle found.
  const auto drain_by = began + (patience * 3 / 4);
  notifier_.Drain(drain_by);
  const auto status = done_.wait_for(began + patience - std::chrono::steady_clock::now());
  if (!notifier_.Drain(drain_by))
    Log(LogSeverity::kWarning, "Stopping before every Alertmanager has taken every change.");
  return status == std::future_status::ready;
}

std::shared_ptr<const Publication> PollLoop::Judge(Snapshot snapshot) {
  const RuleOptions& rules = config_.rules;
  responder_.Withdraw();
  snapshot.active_alerts = notifier_.TakeActive();
  auto publication = std::make_shared<Publication>(
      Publication{.snapshot = std::move(snapshot),
                  .cluster_name = rules.cluster_name,
                  .interval = rules.interval,
                  .window = rules.window,
                  .shard = rules.shard,
                  .wall_offset = clock_.WallOffset(),
                  .links = config_.board.links,
                  .secured = IsSecured(config_.collector.connection)});
  if (FollowWallClock(runs_, state_, publication->wall_offset) && journal_) {
    journal_->SetRuns(runs_);
  }
  // A copy, since the journal keeps it for a poll longer, and must not keep the report with it.
  if (journal_) journal_->Append(std::make_shared<Snapshot>(publication->snapshot), state_);
  publication->report = Evaluate(state_, publication->snapshot, rules);
  // The next pasts are being read already.
  publication->snapshot.look_back = {.state = publication->snapshot.look_back.state};
  if (journal_) responder_.incidents().Adopt(journal_->TakeFoundIncidents());
  responder_.incidents().Follow(*publication, rules);
  SaveIncidents();
  LogChanges(publication->report);
  notifier_.Publish(*publication);
  return publication;
}

void PollLoop::SaveIncidents() {
  IncidentBudget budget = {.max_bytes = config_.incidents_max_size};
  if (TrustsClock(runs_, clock_())) budget.max_age = config_.incidents_max_age;
  std::optional<IncidentFiles> files = responder_.incidents().Settle(budget, WallNow());
  if (files && journal_) journal_->KeepIncidents(std::move(*files));
}

void PollLoop::Publish(std::shared_ptr<const Publication> publication) {
  CountCollector(*collector_, *own_);
  if (journal_) CountJournal(journal_->stats(), *own_);
  own_->Set(kLastPoll, UnixSeconds(WallNow()));
  responder_.Publish(std::move(publication), config_.page, own_->Render());
}

void PollLoop::Run() {
  Tick began;
  std::int64_t polls = 0;
  const auto await = [&](Tick tick) {
    std::unique_lock lock(mutex_);
    if (wake_.WaitUntil(lock, tick, [&] { return stopping_.load(); })) return false;
    std::optional<Config> config = std::exchange(next_config_, std::nullopt);
    lock.unlock();
    if (config) Apply(std::move(*config));
    responder_.ExpectWithin((6 * config_.rules.interval) + 30s);
    began = std::chrono::steady_clock::now();
    return true;
  };
  const auto take = [&](Snapshot snapshot) -> std::optional<Wanted> {
    if (stopping_) return std::nullopt;
    const std::shared_ptr<const Publication> publication = Judge(std::move(snapshot));
    own_->Observe(kPollDuration,
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    Publish(publication);
    ReturnFreeMemory(publication->snapshot, ++polls);
    return publication->report.wanted;
  };
  Poll(*collector_, WantedAtStart(state_, clock_(), config_.rules.window), config_.rules.interval,
       await, take, [&] { own_->Add(kPollOverruns, 1); });
  if (!journal_) return;
  responder_.incidents().SaveOpen();
  SaveIncidents();
  journal_->Flush();
}

}  // namespace lagwatch
