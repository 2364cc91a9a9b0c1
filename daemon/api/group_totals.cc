#include "daemon/api/group_totals.h"

#include <algorithm>

namespace lagwatch::api {

GroupTotals TotalsOf(const GroupReport& group) {
  GroupTotals totals;
  bool bound = false;
  for (const GroupTopicReport& topic : group.topics) {
    if (topic.abandoned) continue;
    if (topic.lag) totals.lag = totals.lag.value_or(0) + *topic.lag;
    if (topic.waiting) totals.waiting = totals.waiting.value_or(0) + *topic.waiting;
    if (!topic.age) continue;
    bound = bound || topic.age->lower_bound;
    if (!totals.age || topic.age->value > totals.age->value) totals.age = topic.age;
  }
  if (totals.age) totals.age->lower_bound = bound;
  return totals;
}

std::vector<std::optional<std::int64_t>> SparklineOf(const GroupReport& group, Time now,
                                                     Duration step, std::size_t points) {
  std::vector<std::optional<std::int64_t>> line(points);
  for (const GroupTopicReport& topic : group.topics) {
    if (topic.abandoned) continue;
    for (std::size_t back = 1; back < points; ++back) {
      const Time at = now - (step * static_cast<std::int64_t>(back));
      const auto* after = std::ranges::upper_bound(topic.history, at, {}, &LagSample::at);
      if (after == topic.history.begin()) break;
      auto& point = line[points - 1 - back];
      point = point.value_or(0) + std::prev(after)->lag;
    }
  }
  if (points > 0) line.back() = TotalsOf(group).waiting;
  return line;
}

}  // namespace lagwatch::api
