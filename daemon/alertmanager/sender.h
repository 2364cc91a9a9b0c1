// Keeps one Alertmanager replica up to date with the board, one request at a time.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "daemon/alertmanager/board.h"
#include "daemon/http/client.h"
#include "daemon/metrics/own_metrics.h"

namespace lagwatch::alertmanager {

struct Target {
  http::Url url;  // A path is a prefix to /api/v2/alerts.
  http::ClientOptions client;

  bool operator==(const Target&) const = default;
};

// Their addresses. Empty while the name does not resolve.
std::vector<std::string> ReplicasOf(const Target& target);

struct Replica {
  Target target;
  std::string address;  // Empty while the name does not resolve.
  std::shared_ptr<Board> board;
  std::shared_ptr<metrics::OwnMetrics> metrics;
};

// Returns once `stop` is requested and the request that is under way has ended.
void SendToReplica(const Replica& replica, const std::stop_token& stop);

}  // namespace lagwatch::alertmanager
