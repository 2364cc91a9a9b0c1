// The /metrics page. A poll cycle publishes it, already compressed, and a scrape hands it out.
#pragma once

#include <memory>

#include "daemon/http/message.h"
#include "daemon/metrics/options.h"
#include "daemon/metrics/own_metrics.h"
#include "daemon/publication.h"

namespace lagwatch::metrics {

class Exporter {
 public:
  explicit Exporter(BuildInfo build);
  ~Exporter();

  // Renders one cycle, and keeps no reference to it. It also sets the metrics for the poll
  // interval and the last poll. Call it from one thread at a time.
  void Publish(const Publication& publication, const PageOptions& options);

  // Thread-safe and quick. Until a cycle is published, the page has `lagwatch_up 0`.
  http::Response Scrape() const;

  // The exporter sets build_info and process_* itself.
  OwnMetrics& own();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lagwatch::metrics
