#include "rules/signals/markers.h"

#include <algorithm>

#include "rules/signals/log.h"

namespace lagwatch {
namespace {

std::uint8_t Small(std::int64_t lag) {
  return static_cast<std::uint8_t>(std::clamp<std::int64_t>(lag, 0, 255));
}

}  // namespace

bool HasStoppedGrowing(const Cycle& cycle, const CommitMemory& commit, const PartitionMemory& log,
                       Duration quiet) {
  if (log.ends.empty()) return false;
  const Time to =
      cycle.now() - std::max(cycle.Of(kLateMargin), FromSeconds(kAllowedGaps * commit.gap));
  // What came after the last reading before then may have come much later, as after an outage.
  const Reading& last = ReadingAt(log, to);
  const Time known_until = EndAt(log, to) == last.offset ? to : last.at;
  return last.offset == EndAt(log, known_until - quiet);
}

void SeeMarkersFirst(CommitMemory& commit, bool has_members) {
  const std::uint8_t lag = Small(commit.end - commit.offset);
  if (commit.end < commit.offset || lag > (has_members ? kMostMarkers : kMostIdleMarkers)) return;
  commit.markers = commit.least_lag = lag;
}

void FollowMarkers(CommitMemory& commit, bool changed, Offset end, const PartitionMemory& log) {
  if (changed) {
    // What a move leaves is the commit's usual trail, or one marker: a topic can turn
    // transactional at any time. Several producers can each leave one.
    const std::uint8_t lag = Small(end - commit.offset);
    // An end below the commit is only an older reading.
    if (end >= commit.offset) commit.least_lag = std::min(commit.least_lag, lag);
    const std::int64_t most = log.transactional ? kMostMarkers : 1;
    const std::uint8_t trail = commit.least_lag <= kMostMarkers ? commit.least_lag : 0;
    commit.markers = lag <= most ? lag : trail;
    commit.settled = false;
    return;
  }
  // On a partition that is still being written to, what the move left was just the next record.
  if (!commit.settled && end != commit.end) commit.markers = 0;
  commit.settled = true;
  // A marker may come after its records were committed.
  if (log.transactional && commit.committed && end == commit.offset + 1) commit.markers = 1;
}

}  // namespace lagwatch
