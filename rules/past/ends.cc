#include "rules/past/ends.h"

#include <algorithm>

namespace lagwatch {

std::span<const PastEnd> TrustedEndsOf(const LogPast* log, PartitionId partition,
                                       const PartitionPast* commits) {
  if (log == nullptr) return {};
  const std::span<const PastEnd> ends =
      std::ranges::equal_range(log->ends, partition, {}, &PastEnd::partition);
  // No record claims to be recent, and yet the group has been reading: they carry event times.
  const bool stale =
      !ends.empty() && !ends.front().next_at && commits != nullptr && commits->commits.size() > 1;
  return stale ? std::span<const PastEnd>() : ends;
}

PastEnds::PastEnds(std::span<const PastEnd> asked, std::span<const Reading> seen, Duration step) {
  std::vector<Point> all;
  for (const Reading& reading : seen) {
    all.push_back({.at = reading.at, .offset = reading.offset, .level_until = reading.at});
  }
  for (const PastEnd& end : asked) {
    const auto next = std::ranges::lower_bound(seen, end.at, {}, &Reading::at);
    const Offset most = next != seen.end() ? next->offset : seen.back().offset;
    all.push_back({.at = end.at,
                   .offset = std::min(end.offset, most),
                   .level_until = std::max(end.at, end.next_at.value_or(seen.back().at))});
  }
  std::ranges::stable_sort(all, {}, &Point::at);
  for (Point& point : all) {
    if (!points_.empty()) {
      Point& before = points_.back();
      if (point.at == before.at) continue;
      point.offset = std::max(point.offset, before.offset);
      before.level_until = std::min(before.level_until, point.at);
      before.dense = before.level_until - before.at <= step &&
                     point.level_until - point.at <= step &&
                     point.offset - before.offset >= (point.at - before.at) / step;
    }
    points_.push_back(point);
  }
}

PastEnds PastEnds::Following(std::span<const Reading> commits, const Reading& seen) {
  PastEnds ends;
  const auto add = [&](const Reading& reading) {
    std::vector<Point>& points = ends.points_;
    if (!points.empty() && reading.at <= points.back().at) return;
    const Offset least = points.empty() ? 0 : points.back().offset;
    points.push_back({.at = reading.at,
                      .offset = std::max(least, std::min(reading.offset, seen.offset)),
                      .level_until = reading.at,
                      .dense = true});
  };
  std::ranges::for_each(commits, add);
  add(seen);
  return ends;
}

Reading PastEnds::At(Time time) const {
  const auto next = std::ranges::upper_bound(points_, time, {}, &Point::at);
  if (next == points_.begin()) return {.offset = next->offset, .at = time};
  const Point& before = *std::prev(next);
  if (next == points_.end() || next->offset == before.offset || time <= before.level_until) {
    return {.offset = before.offset, .at = time};
  }
  const Offset least = before.offset + (before.level_until > before.at ? 1 : 0);
  if (!before.dense) return {.offset = least, .at = before.level_until + Duration(1)};
  const double share = Seconds(time - before.level_until) / Seconds(next->at - before.level_until);
  return {.offset = least + static_cast<Offset>(share * static_cast<double>(next->offset - least)),
          .at = time};
}

std::optional<Time> PastEnds::WrittenAt(Offset offset) const {
  const auto next = std::ranges::upper_bound(points_, offset, {}, &Point::offset);
  if (next == points_.begin() || next == points_.end()) return std::nullopt;
  const Point& before = *std::prev(next);
  if (!before.dense && offset > before.offset) return std::nullopt;
  const double share = static_cast<double>(offset - before.offset) /
                       static_cast<double>(next->offset - before.offset);
  return before.level_until + Scaled(next->at - before.level_until, share);
}

void RememberEnds(std::span<const PastEnd> asked, Duration step, PartitionMemory& log) {
  std::vector<Reading>& ends = log.ends;
  for (const PastEnd& end : asked) {
    const auto next = std::ranges::lower_bound(ends, end.at, {}, &Reading::at);
    if (next == ends.end() || next->at - end.at < step || next->offset < end.offset) continue;
    if (next != ends.begin()) {
      const Reading& before = *std::prev(next);
      if (end.at - before.at < step || before.offset > end.offset) continue;
    }
    ends.insert(next, {.offset = end.offset, .at = end.at});
  }
}

}  // namespace lagwatch
