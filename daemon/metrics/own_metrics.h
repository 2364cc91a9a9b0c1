// The daemon's own counters, gauges and histograms, held by prometheus-cpp. Thread-safe.
//
// A series exists from its first use. Label values come in the catalogue's order.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/metrics/catalogue.h"

namespace lagwatch::metrics {

using LabelValues = std::vector<std::string>;

class OwnMetrics {
 public:
  OwnMetrics();
  ~OwnMetrics();

  // For a counter. With an amount of 0, it only makes the series exist.
  void Add(Metric metric, double amount, const LabelValues& labels = {});
  // For a gauge, or for a counter whose total is kept elsewhere. If such a total starts again
  // from zero, the counter goes on from where it was.
  void Set(Metric metric, double value, const LabelValues& labels = {});
  void Observe(Metric metric, double seconds, const LabelValues& labels = {});
  void Remove(Metric metric, const LabelValues& labels = {});

  // In the text format. It reads the process_* figures first.
  std::string Render();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lagwatch::metrics
