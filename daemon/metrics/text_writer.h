// Writes series into blocks. prometheus-cpp's registry would take thirty times as long for a large
// cluster's. Where a block ends depends on its labels alone, so a group that comes or goes changes
// only the blocks around it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/metrics/block.h"
#include "daemon/metrics/catalogue.h"
#include "model/alert.h"

namespace lagwatch::metrics {

using BlockSink = std::function<void(const Block&)>;

// For between the quotes of a label, or of a matcher.
std::string EscapeLabelValue(std::string_view text);

class TextWriter {
 public:
  // `constant_labels` go on kafka_exporter's families.
  TextWriter(BlockSink sink, const Labels& constant_labels)
      : sink_(std::move(sink)), constant_labels_(constant_labels) {}

  // Its header is written with its first sample.
  void Family(Metric metric);

  // Sets the labels of the samples that follow: the family's first ones, to any bytes.
  void Select(std::initializer_list<std::string_view> values);
  void Select(const Labels& labels);  // Already valid UTF-8.

  void Sample(std::int64_t value) { Next().AddSample(value); }
  void Sample(double value) { Next().AddSample(value); }
  void Sample(Duration value) { Sample(Seconds(value)); }
  void Sample(std::int32_t value) { Sample(std::int64_t{value}); }
  template <typename T>
  void Sample(const std::optional<T>& value) {
    if (value) Sample(*value);
  }
  // With `partition` as one more label.
  void Sample(PartitionId partition, std::int64_t value) { Next().AddSample(partition, value); }

  void Flush();
  std::int64_t series() const { return series_; }

 private:
  void AddLabel(std::string_view name, std::string_view value);  // Already escaped.
  void AddPrefix();

  Block& Next() {
    if (!has_prefix_) AddPrefix();
    ++series_;
    return block_;
  }

  BlockSink sink_;
  const Labels& constant_labels_;
  const MetricSpec* spec_ = nullptr;
  std::string prefix_;
  bool has_header_ = false;  // The page has this family's.
  bool has_prefix_ = false;  // The block has this one.
  Block block_;
  std::int64_t series_ = 0;
};

}  // namespace lagwatch::metrics
