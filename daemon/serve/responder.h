// Holds what the last cycle published, and answers HTTP requests from it. Thread-safe. Nothing
// here asks Kafka or waits for it.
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
#include "daemon/serve/page_compressor.h"
#include "daemon/serve/scrape_forecast.h"
#include "daemon/steady_condition.h"

namespace lagwatch {

class Responder {
 public:
  explicit Responder(std::string version) { state_.version = std::move(version); }

  static std::set<std::string, std::less<>> Probes() {
    return {"/healthz", "/-/healthy", "/-/ready"};
  }

  void SetPaths(std::string metrics_path, std::string prefix);
  void SetConfigError(std::optional<std::string> error);
  // Lets go of the publication while the rules make the next, so that two are never held. A request
  // that needs one waits for Publish.
  void Withdraw();
  // `publication` is null if there are only the daemon's own families to show, whose text is `own`.
  // The metrics page is made now if a scrape is expected, and else if one comes.
  void Publish(std::shared_ptr<const Publication> publication, metrics::PageOptions options,
               std::string own);

  // The poll loop promises to be back within this time. If it is not, it is wedged.
  void ExpectWithin(Duration most);

  IncidentBook& incidents() { return incidents_; }

  bool IsScrape(std::string_view target) const;
  http::Response Answer(std::string_view target);

 private:
  struct Edition {
    std::shared_ptr<const Publication> publication;
    metrics::PageOptions options;
    std::string own;
  };
  struct State {
    std::string version;
    std::string metrics_path = "/metrics";
    std::string prefix;
    std::optional<std::string> config_error;
    bool ready = false;
    std::optional<std::chrono::steady_clock::time_point> expected_by;
  };

  std::shared_ptr<const Edition> AwaitEdition(std::unique_lock<std::mutex>& lock);
  std::shared_ptr<const std::string> PageOf(const Edition& edition);
  http::Response Scrape();
  http::Response AnswerApi(std::string_view target, const State& state);

  IncidentBook incidents_;

  std::mutex compressor_mutex_;
  PageCompressor compressor_;

  mutable std::mutex mutex_;  // Guards all below.
  SteadyCondition published_;
  State state_;
  std::shared_ptr<const Edition> edition_ = std::make_shared<Edition>();  // Null while withdrawn.
  std::shared_ptr<const std::string> page_;  // Of the last edition, if it has been made.
  Duration interval_{};
  ScrapeForecast forecast_;
};

}  // namespace lagwatch
