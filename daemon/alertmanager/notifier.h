// Pushes alerts to Alertmanager's API v2.
//
// Every address of every URL has its own thread, so a dead replica delays nobody. No call waits
// for the network. Call it from one thread at a time.
#pragma once

#include <memory>
#include <vector>

#include "daemon/alertmanager/board.h"
#include "daemon/http/client.h"
#include "daemon/metrics/own_metrics.h"
#include "daemon/publication.h"

namespace lagwatch::alertmanager {

struct Target {
  http::Url url;  // A path is a prefix to /api/v2/alerts.
  http::ClientOptions client;

  bool operator==(const Target&) const = default;
};

class Notifier {
 public:
  explicit Notifier(std::shared_ptr<metrics::OwnMetrics> metrics);
  // It resolves nothing. A request that is under way ends by itself.
  ~Notifier();

  // Keeps the alerts, and whatever is still to be delivered.
  void Configure(const std::vector<Target>& targets, const BoardOptions& options);

  // Call it with every publication: a resolved alert is in only one.
  void Publish(const Publication& publication);

 private:
  std::shared_ptr<metrics::OwnMetrics> metrics_;
  std::shared_ptr<Board> board_ = std::make_shared<Board>();
  std::vector<std::pair<Target, std::stop_source>> running_;
};

}  // namespace lagwatch::alertmanager
