// Writes Prometheus's text format straight into a sink. prometheus-cpp's registry would take
// thirty times as long for a large cluster's series.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/metrics/catalogue.h"
#include "model/alert.h"

namespace lagwatch::metrics {

class TextWriter {
 public:
  // `constant_labels` go on kafka_exporter's families.
  TextWriter(std::function<void(std::string_view)> sink, const Labels& constant_labels);

  // Its header is written with its first sample.
  void Family(Metric metric);

  // Sets the labels of the samples that follow: the family's first ones, to any bytes.
  void Select(std::initializer_list<std::string_view> values);
  void Select(const Labels& labels);  // Already valid UTF-8.

  void Sample(std::int64_t value) { Line(std::nullopt, value); }
  void Sample(double value) { Line(std::nullopt, value); }
  void Sample(Duration value) { Sample(Seconds(value)); }
  void Sample(std::int32_t value) { Sample(std::int64_t{value}); }
  template <typename T>
  void Sample(const std::optional<T>& value) {
    if (value) Sample(*value);
  }
  // With `partition` as one more label.
  void Sample(PartitionId partition, std::int64_t value) { Line(partition, value); }

  void Flush();
  std::int64_t series() const { return series_; }

 private:
  void AddLabel(std::string_view name, std::string_view value);
  void Prepare();

  template <typename Number>
  void Line(std::optional<PartitionId> partition, Number value) {
    if (!header_.empty() || buffer_.size() - used_ < prefix_.size() + 64) Prepare();
    char* out = buffer_.data() + used_;
    const auto put = [&](std::string_view text) { out = std::copy(text.begin(), text.end(), out); };
    put(prefix_);
    if (partition) {
      put(",partition=\"");
      out = std::to_chars(out, out + 12, *partition).ptr;
      *out++ = '"';
    }
    put(labelled_ ? "} " : " ");
    if constexpr (std::is_integral_v<Number>) {
      out = std::to_chars(out, out + 32, value).ptr;
    } else {
      out = std::to_chars(out, out + 32, value, std::chars_format::general, 16).ptr;
    }
    *out++ = '\n';
    used_ = static_cast<std::size_t>(out - buffer_.data());
    ++series_;
  }

  std::function<void(std::string_view)> sink_;
  const Labels& constant_labels_;
  const MetricSpec* spec_ = nullptr;
  std::string header_;  // Until it is written.
  std::string prefix_;
  bool labelled_ = false;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  std::int64_t series_ = 0;
};

}  // namespace lagwatch::metrics
