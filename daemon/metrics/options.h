// What the user wants on the metrics page.
#pragma once

#include <cstddef>
#include <string>

#include "model/alert.h"

namespace lagwatch::metrics {

struct PageOptions {
  bool kafka_families = true;  // False leaves kafka_* out, for running beside kafka_exporter.
  Labels constant_labels;      // On every kafka_* series.
  bool assigned_only = false;  // For a group with members, only the partitions that they own.
  bool totals_only = false;    // No kafka_* series per partition.
  // Past it, totals stand in for series per partition. Then dormant groups go. 0: no limit.
  std::size_t max_series = 1'000'000;
  std::string version;
  std::string revision;

  bool operator==(const PageOptions&) const = default;
};

}  // namespace lagwatch::metrics
