#include "daemon/metrics/own_metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "daemon/log/log.h"
#include "model/text.h"

namespace lagwatch::metrics {
namespace {

const prometheus::Histogram::BucketBoundaries kSeconds = {0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30};

void MeasureProcess(OwnMetrics& metrics) {
  metrics.Set(Metric::kProcessCpu, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  metrics.Set(Metric::kLogDropped, static_cast<double>(DroppedLogLines()));
  double size = 0;
  double resident = 0;
  if (std::ifstream("/proc/self/statm") >> size >> resident) {
    metrics.Set(Metric::kProcessVirtualMemory, size * getpagesize());
    metrics.Set(Metric::kProcessResidentMemory, resident * getpagesize());
  }
  for (const auto& [metric, folder] : {std::pair(Metric::kProcessOpenFds, "/proc/self/fd"),
                                       std::pair(Metric::kProcessThreads, "/proc/self/task")}) {
    std::error_code error;
    double count = 0;
    for (std::filesystem::directory_iterator at(folder, error); !error && at != end(at);
         at.increment(error))
      ++count;
    if (!error) metrics.Set(metric, count);
  }
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    metrics.Set(Metric::kProcessMaxFds, static_cast<double>(limit.rlim_cur));
  }
}

}  // namespace

class OwnMetrics::Impl {
 public:
  // Calls `use(family, series)`, with the series made if it is new.
  template <typename Series, typename Use, typename... Arguments>
  void With(Metric metric, const LabelValues& values, Use use, const Arguments&... arguments) {
    const MetricSpec& spec = SpecOf(metric);
    prometheus::Labels labels;
    for (std::size_t i = 0; i < values.size(); ++i)
      labels.emplace(spec.labels.at(i), RepairUtf8(values[i]));
    const std::scoped_lock lock(mutex);
    auto& family = prometheus::detail::Builder<Series>()
                       .Name(std::string(spec.name))
                       .Help(std::string(spec.help))
                       .Register(registry);
    use(family, family.Add(labels, arguments...));
  }

  std::mutex mutex;
  prometheus::Registry registry;
  std::map<const prometheus::Counter*, double> totals;
};

OwnMetrics::OwnMetrics() : impl_(std::make_unique<Impl>()) {
  Set(Metric::kProcessStartTime,
      UnixSeconds(std::chrono::floor<Duration>(std::chrono::system_clock::now())));
  Add(Metric::kHttpDropped, 0);
}
OwnMetrics::~OwnMetrics() = default;

void OwnMetrics::Add(Metric metric, double amount, const LabelValues& labels) {
  impl_->With<prometheus::Counter>(metric, labels,
                                   [&](auto&, auto& series) { series.Increment(amount); });
}

void OwnMetrics::Set(Metric metric, double value, const LabelValues& labels) {
  if (SpecOf(metric).type == MetricType::kGauge) {
    impl_->With<prometheus::Gauge>(metric, labels, [&](auto&, auto& series) { series.Set(value); });
    return;
  }
  impl_->With<prometheus::Counter>(metric, labels, [&](auto&, auto& series) {
    const double before = std::exchange(impl_->totals[&series], value);
    series.Increment(value >= before ? value - before : value);
  });
}

void OwnMetrics::Observe(Metric metric, double seconds, const LabelValues& labels) {
  impl_->With<prometheus::Histogram>(
      metric, labels, [&](auto&, auto& series) { series.Observe(seconds); }, kSeconds);
}

void OwnMetrics::Remove(Metric metric, const LabelValues& labels) {
  const auto remove = [](auto& family, auto& series) { family.Remove(&series); };
  const MetricType type = SpecOf(metric).type;
  if (type == MetricType::kGauge) impl_->With<prometheus::Gauge>(metric, labels, remove);
  if (type == MetricType::kCounter) impl_->With<prometheus::Counter>(metric, labels, remove);
  if (type == MetricType::kHistogram)
    impl_->With<prometheus::Histogram>(metric, labels, remove, kSeconds);
}

std::string OwnMetrics::Render() {
  MeasureProcess(*this);
  const std::scoped_lock lock(impl_->mutex);
  return prometheus::TextSerializer().Serialize(impl_->registry.Collect());
}

}  // namespace lagwatch::metrics
