// A group's figures over all the topics that it reads. Abandoned topics count for nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/report.h"

namespace lagwatch::api {

struct GroupTotals {
  std::optional<std::int64_t> lag;      // Summed over the topics where it is known.
  std::optional<std::int64_t> waiting;  // Likewise.
  std::optional<Age> age;               // The oldest. A bound if any topic's age may be greater.
};

GroupTotals TotalsOf(const GroupReport& group);

// The records waiting at `points` times, `step` apart and ending `now`. Unknown before its history.
std::vector<std::optional<std::int64_t>> SparklineOf(const GroupReport& group, Time now,
                                                     Duration step, std::size_t points);

}  // namespace lagwatch::api
