// The guarantees as figures. None comes from rules/, so tuning the rules cannot move them.
// Every clock counts only time in which lagwatch could see Kafka.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tests/unit/sim/schedule.h"

namespace lagwatch::score::readings {

// Each deadline is later by this many intervals: one to see the start, one to see the end, and one
// for a missed poll.
inline constexpr int kSlackPolls = 3;
// After a blind stretch, this many polls only give lagwatch something to compare with.
inline constexpr int kPollsToResume = 2;

// Guarantee 1: an alert within 2.5 windows, or three commit gaps or the usual delay plus a window.
inline constexpr double kOutageWindows = 2.5;
inline constexpr int kOverdueGaps = 3;
// A rhythm is known a window after this many polls have seen the topic's commits move, over at
// least one gap fewer. A commit at a rebalance does not count: a member commits as it gives up its
// partitions, whatever its rhythm. Until then max_commit_gap stands in for the three gaps together.
inline constexpr int kMovesForRhythm = 5;
// Its default is 15 windows, and a shorter window does not make an hourly sink commit sooner.
inline constexpr int kMaxCommitGapWindows = 15;
inline constexpr Duration kLeastMaxCommitGap = 75min;
// One waiting record counts. On a transactional topic a few offsets may be markers or an aborted
// transaction, so there it takes the default min_lag of KafkaPartitionStuck.
inline constexpr std::int64_t kMinTransactionalLag = 6;
// Readers that leave a topic within this many windows of another change of members look like a
// rollout that moves off it. Such a topic may alert, and need not.
inline constexpr int kRolloutWindows = 1;

// Guarantee 2: an alert within three windows, or three commit gaps plus a window.
inline constexpr int kDeclineWindows = 3;
// A delay "keeps rising" when it gains this share of the time that passes, in every window, and the
// backlog grows too. That is a consumer at 90% of its input, which reaches min_delay with one
// window to spare. The oldest record of a burst that is being drained ages too, but that backlog
// falls.
inline constexpr double kRisingShare = 0.1;
// A backlog that is below this share of its peak has turned, and no new alert is owed for it.
inline constexpr double kTurnedShare = 0.95;
// KafkaLagGrowing's default min_lag. A smaller backlog is never called late or rising, and where
// only that alert is left to tell of a standstill, it gets a window from this size on.
inline constexpr std::int64_t kMinLag = 100;

// Guarantees 3 and 4: a group may not be `healthy`, and may not lose its last alert, while it is
// stalled or late. It is stalled after a window plus three commit gaps without progress. It is late
// when its delay has been this many windows above its norm for a window plus a commit gap.
inline constexpr int kLateWindows = 1;
// A long norm gets this share of itself, if that is more.
inline constexpr double kLateShare = 0.25;

// A group has recovered when the fault is gone and its delay is within KafkaLagGrowing's default
// min_delay of its norm.
inline constexpr double kMinDelayWindows = 0.2;
// Its alerts then end within this many windows, plus three commit gaps and a poll interval: it
// takes that long to know that no further eviction is coming.
inline constexpr int kResolveWindows = 4;

// Harmless churn is never `pending`. It is `healthy` too, unless the delay has passed this many
// windows in the last two, as that of a cron job does between its runs. With no member, it may be
// `resting`.
inline constexpr double kKeepsUpWindows = 0.5;
inline constexpr int kKeptUpForWindows = 2;

}  // namespace lagwatch::score::readings
