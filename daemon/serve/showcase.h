// Holds what the last cycle published, and answers HTTP requests from it. Thread-safe. Nothing
// here asks Kafka or waits for a cycle.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "daemon/http/message.h"
#include "daemon/incidents/book.h"
#include "daemon/publication.h"

namespace lagwatch {

class Showcase {
 public:
  explicit Showcase(std::string version) { state_.version = std::move(version); }

  static std::set<std::string, std::less<>> Probes() {
    return {"/healthz", "/-/healthy", "/-/ready"};
  }

  void SetPaths(std::string metrics_path, std::string prefix);
  void SetConfigError(std::optional<std::string> error);
  // `publication` is null if there is only a metrics page to show.
  void Publish(std::shared_ptr<const Publication> publication, std::string gzipped_metrics);

  // The poll loop promises to be back within this time. If it is not, it is wedged.
  void ExpectWithin(Duration most);

  IncidentBook& incidents() { return incidents_; }

  bool IsScrape(std::string_view target) const;
  http::Response Answer(std::string_view target) const;

 private:
  struct State {
    std::string version;
    std::string metrics_path = "/metrics";
    std::string prefix;
    std::optional<std::string> config_error;
    std::shared_ptr<const Publication> publication;
    std::shared_ptr<const std::string> metrics;
    std::optional<std::chrono::steady_clock::time_point> expected_by;
  };

  IncidentBook incidents_;
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace lagwatch
