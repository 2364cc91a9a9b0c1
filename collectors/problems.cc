#include "collectors/problems.h"

#include <utility>

#include "model/phrase.h"

namespace lagwatch {

void Problems::Note(BlindSpot spot) {
  Entry& entry = spots_[{spot.feature, spot.subject}];
  entry.spot = std::move(spot);
  entry.noted = true;
}

void Problems::Count(const std::string& collector, const std::string& reason) {
  ++counts_[{collector, reason}];
}

std::vector<BlindSpot> Problems::Review(const CollectorLog& log) {
  std::vector<BlindSpot> spots;
  for (auto at = spots_.begin(); at != spots_.end();) {
    auto& [spot, noted, logged_reason] = at->second;
    const std::string what = spot.subject.empty() ? spot.feature : spot.subject;
    if (!std::exchange(noted, false)) {
      if (log && !logged_reason.empty()) {
        log(CollectorLogLevel::kInfo, "back " + what,
            Say("No longer {}: {}.", logged_reason == "slow" ? "slow" : "missing", what));
      }
      at = spots_.erase(at);
      continue;
    }
    if (log && logged_reason != spot.reason) {
      log(CollectorLogLevel::kWarning, what + spot.reason, spot.message);
    }
    logged_reason = spot.reason;
    // The cause of all the others comes first.
    spots.insert(spot.feature == "metadata" ? spots.begin() : spots.end(), spot);
    ++at;
  }
  return spots;
}

std::string ReasonOf(rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
      return "denied";
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE:
    case RD_KAFKA_RESP_ERR__PARTIAL:
    case RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT:
      return "timeout";
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__DESTROY_BROKER:
      return "unreachable";
    case RD_KAFKA_RESP_ERR_NOT_COORDINATOR:
    case RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS:
      return "coordinator";
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_VERSION:
      return "unsupported";
    default:
      return "other";
  }
}

}  // namespace lagwatch
