// The series of a group's lag on a topic, and what it says about the trend.
#pragma once

#include "rules/progress.h"

namespace lagwatch {

// Adds this cycle to the series, and fills in `topic.consume_rate`.
void RecordLag(const GroupProgress& group, TopicProgress& topic);

enum class Trend : std::uint8_t {
  kUnknown,
  kKeepingUp,  // Below the floors, shrinking for good, or level for a long time.
  kWavering,   // Behind, with no clear direction just now.
  kRising,
};

struct LagTrend {
  Trend trend = Trend::kUnknown;
  std::int64_t from = 0;  // For kRising: the floor this long ago.
  Duration over{};
};

LagTrend TrendOf(const GroupProgress& group, const TopicProgress& topic,
                 const RuleSettings& settings);

// Whether the floor is over both `min_lag` and `min_delay`.
bool IsBehind(const Cycle& cycle, const TopicProgress& topic, const RuleSettings& settings = {});

}  // namespace lagwatch
