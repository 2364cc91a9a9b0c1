// Collects, evaluates and publishes on a fixed cadence, on a thread of its own.
#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "collectors/collector.h"
#include "daemon/clock.h"
#include "daemon/config/config.h"
#include "daemon/serve/responder.h"
#include "daemon/steady_condition.h"
#include "journal/journal.h"

namespace lagwatch {

class PollLoop {
 public:
  // Restores the journal, if there is one, and starts. Throws JournalError, except in a sidecar.
  PollLoop(Config config, Responder& responder, std::shared_ptr<metrics::OwnMetrics> own);

  // Takes effect before the next cycle. History and alerts are kept.
  void Reconfigure(Config config);

  // False if the loop is still held up after `patience`. It must then not be destroyed.
  bool Stop(Duration patience);

 private:
  void Run();
  void Apply(Config config);
  std::shared_ptr<const Publication> Judge(Snapshot snapshot);
  void SaveIncidents();
  void Publish(std::shared_ptr<const Publication> publication);

  Config config_;
  Responder& responder_;
  std::shared_ptr<metrics::OwnMetrics> own_;
  std::optional<Journal> journal_;
  RuleState state_;
  Runs runs_;
  Clock clock_;
  std::optional<Collector> collector_;
  alertmanager::Notifier notifier_;

  std::mutex mutex_;  // Held to change these three.
  SteadyCondition wake_;
  std::atomic<bool> stopping_ = false;
  std::optional<Config> next_config_;
  std::future<void> done_;
};

// The metrics page for when no cycle has ended.
void PublishEmptyPage(Responder& responder, metrics::OwnMetrics& own);

}  // namespace lagwatch
