// Pushes alerts to Alertmanager's API v2.
//
// Every address of every URL has its own thread and queue, so a dead replica delays nobody. No
// call waits for the network. Call it from one thread at a time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/http/client.h"
#include "daemon/metrics/own_metrics.h"
#include "model/report.h"
#include "model/time.h"

namespace lagwatch::alertmanager {

struct Target {
  std::string url;  // As http::ParseUrl takes it. A path is a prefix to /api/v2/alerts.
  http::ClientOptions client;

  bool operator==(const Target&) const = default;
};

struct NotifierOptions {
  std::vector<Target> targets;
  bool send_info = false;
  std::string external_url;  // Where people reach lagwatch's page. If empty, alerts have no link.
  std::string runbook_url;   // If empty, the external URL's /runbook.
  Duration window = std::chrono::minutes(5);  // Resends and `endsAt` scale with it.

  bool operator==(const NotifierOptions&) const = default;
};

// The notifier's view of the outside world. Each function is called from any thread.
struct Environment {
  std::function<Time()> now;  // On the snapshots' clock. If empty, the wall clock.
  std::function<void(std::string_view)> warn;
  std::function<void(std::string_view)> info;
  // Tests replace these.
  std::function<Time()> wall_clock;
  decltype(&http::Resolve) resolve = &http::Resolve;
};

class Notifier {
 public:
  // `metrics` must outlive it. Throws std::invalid_argument for a bad URL.
  Notifier(const NotifierOptions& options, Environment environment, metrics::OwnMetrics& metrics);
  // Gives undelivered changes up to half a second. It resolves nothing.
  ~Notifier();

  // Call it with every report: a resolved alert is in only one.
  void Publish(const Report& report);

  // Keeps the alerts, and whatever is still to be delivered. Throws as the constructor does, and
  // then changes nothing.
  void Reconfigure(const NotifierOptions& options);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lagwatch::alertmanager
