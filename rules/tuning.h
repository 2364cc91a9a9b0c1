// Every threshold of the rules, with its reason.
//
// Patience is in windows, and follows the user's `window`. A fact about the world, such as how
// often a sink commits, is in real time. Cycle::Of turns either into a duration.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "model/past.h"
#include "model/time.h"

namespace lagwatch {

struct Windows {
  double count;
};
struct Polls {
  double count;
};
struct RealTime {
  Duration value;
};

// A window under this is fast-forward: real time then shrinks as the default window did.
inline constexpr Duration kShortestRealWindow = std::chrono::minutes(1);
inline constexpr Duration kDefaultWindow = std::chrono::minutes(5);

// ---- Seeing

// Readings further apart than both of these leave a hole, in which anything may have happened.
inline constexpr Polls kLongestPollGap{3.5};
inline constexpr Windows kLongestUnseen{1.0 / 3};
// A slow broker spaces readings out, and that is no hole until it is this many of its periods.
inline constexpr double kLongestSlowGap = 1.5;
// While no broker answers, a cycle runs into its deadline, which may be many polls.
inline constexpr Duration kLongestBlindCycle = std::chrono::seconds(15);
// Two things that a poll apart could have come in either order are simultaneous.
inline constexpr Polls kMoment{2};
// Age look-ups that one report may ask for. Dormant groups get only a trickle.
inline constexpr std::size_t kMostQueries = 1000;
inline constexpr std::size_t kMostDormantQueries = 24;
// An age is exact if the end offsets place it within this many polls, or this share of itself.
inline constexpr Polls kExactAge{1.5};
inline constexpr double kExactAgeShare = 1.0 / 16;
// Bounds on the points kept of each partition's end offset, and of each group's lag on a topic.
inline constexpr std::size_t kFewestEnds = 12;
inline constexpr std::size_t kFewestSamples = 20;
inline constexpr std::size_t kMostPoints = 96;
inline constexpr std::size_t kMostGaps = 16;
// Ten samples a window, with room for polls that come early.
inline constexpr Windows kSamplePeriod{0.095};
inline constexpr RealTime kDay{std::chrono::hours(24)};

// A group that no broker lists or declares gone is forgotten after this, unless an alert fires.
inline constexpr RealTime kMissingGroupKeptFor{std::chrono::hours(24)};

// ---- Commits

// A lag this small may be nothing but transaction markers.
inline constexpr std::int64_t kMostMarkers = 5;
// Without members, only a marker and a client that commits its last record's own offset excuse
// a lag at first sight.
inline constexpr std::int64_t kMostIdleMarkers = 2;
// Markers take offsets too, so steps of as many records differ by up to one part in this many.
inline constexpr std::int64_t kMarkerSpread = 5;
// Chance gives one partition up to this many times its least share of its reader's step.
inline constexpr std::int64_t kStepSpread = 2;
// A commit is overdue after this many of its usual gaps: one retried batch makes two, and a second
// makes three. The half to spare covers a gap that rebalances made look longer than it is.
inline constexpr double kOverdueGaps = 2.5;
// Rates are taken over a whole number of gaps, or they would swing with each commit.
inline constexpr int kRateGaps = 3;
// Until this many gaps have passed, records are only waiting for the next commit.
inline constexpr double kAllowedGaps = 1.5;
// The default `max_commit_gap`. Some sinks commit hourly.
inline constexpr RealTime kMaxCommitGap{std::chrono::minutes(75)};
// A rhythm is known after three gaps that are sure, or six that only bound it from below.
inline constexpr int kSureGapPoints = 2;
inline constexpr int kKnownRhythmPoints = 6;
// A rhythm is its longest recent gap, which fades by this factor at each commit.
inline constexpr float kGapDecay = 0.9F;
// A gap over this, and over twice the rhythm, is an incident until the next one is as long.
inline constexpr Windows kOddGap{2.0 / 3};
// A member that gains this much on its input is draining its backlog. Less is noise.
inline constexpr double kDrainingGain = 1.05;
// Rates of reading are smoothed over this, or over two commit gaps.
inline constexpr Windows kReadRateSpan{0.5};
// Rewinds this close together are one loop. One alone is a reset.
inline constexpr Windows kRewindLoopSpan{3};
// A member that is behind works flat out. It hardly gets this much faster just as it restarts.
inline constexpr std::int64_t kImpossibleSpeedUp = 20;
// Records on a retry topic may be this late, beyond its delay, before that is a standstill.
inline constexpr Windows kPastDelay{0.8};

// ---- Standstills

// The default `for`. A member that hangs is evicted within one, and another has time to take over.
inline constexpr Windows kStuckAfter{2};
// Among partitions that are read in turn, the longest wait is about twice the median one.
inline constexpr int kTurnSpread = 3;
// A small backlog on a topic that has been quiet for this long may be an aborted transaction.
inline constexpr Windows kQuietAfter{1};
inline constexpr std::int64_t kSmallBacklog = 100;
// A member's silence is shorter than that, and its first part goes on the aborted records' coming.
inline constexpr double kQuietShareOfSilence = 1.0 / 3;
// Kafka aborts a transaction after 15 minutes at most, and Flink holds one for a checkpoint, often
// of ten. A partition whose transactions are that long gets up to the longer time.
inline constexpr Windows kTransactionHangsAfter{2.25};
inline constexpr Windows kLongTransactionHangsAfter{3};
inline constexpr double kLongTransactionMargin = 1.25;
// A partition is marked as held once the transaction is this old.
inline constexpr Windows kTransactionShownAfter{0.5};

// ---- Delay and its trend

// The defaults of `min_lag` and `min_delay`.
inline constexpr std::int64_t kMinLag = 100;
inline constexpr Windows kMinDelay{0.2};
// On a thin topic the default `min_lag` would take hours, so this much delay does instead.
inline constexpr Windows kThinTopicDelay{1};
// A crash costs a session timeout and a rebalance. A group is late once it is further behind than
// that, and than this share of its usual delay, for as long again.
inline constexpr RealTime kLateMargin{std::chrono::minutes(1)};
inline constexpr double kLevelShare = 0.2;
// A delay that has been level for this long is level.
inline constexpr Windows kLevelAfter{2};
// A rise that has slowed to this share of its pace has ended. Input varies by less than that.
inline constexpr double kLevelPace = 0.25;
// Trends are judged over three spans of this length, and of twice that, and so on. Slow growth
// shows only over long spans, and fast growth should not wait for them.
inline constexpr Windows kTrendSpan{0.5};
inline constexpr int kLongestTrendSpans = 32;
// A backlog that is below its high of this long may have turned, though its lows still rise.
inline constexpr Windows kEasingWithin{0.3};
// The default `for` of a rise that took long spans to show.
inline constexpr Windows kLeastDeclineWait{0.4};
// From one span to the next, lag must rise by this share of itself and of `min_delay`.
inline constexpr double kRiseShare = 0.01;
inline constexpr double kRiseShareOfMinDelay = 1.0 / 8;
// A baseline is between one and two of these old when a delay first shows.
inline constexpr Windows kBaselinePeriod{0.5};
// Hot partitions hold this share of the lag, and each has this many times the median one's.
inline constexpr double kHotShare = 0.6;
inline constexpr double kHotRatio = 4;
// Input is skewed, or has surged, at these ratios. Chance stays well under them.
inline constexpr double kSkewRatio = 1.5;
inline constexpr double kSurgeRatio = 1.3;
// Members that read this share of what they used to are not to blame.
inline constexpr double kAsFastShare = 0.8;
// Reading that differs from input by less than this share neither gains nor loses.
inline constexpr double kEvenShare = 0.02;

// ---- Life

// A group that is without members for this long is absent, and by default stopped.
inline constexpr Windows kAbsentAfter{1};
// Shorter gaps between members are a restart, not a rest.
inline constexpr Windows kRestingAfter{0.5};
// Two returns that caught up make a habit.
inline constexpr std::int32_t kHabitComebacks = 2;
// The default `max_idle`: a nightly job, and a little more.
inline constexpr RealTime kMaxIdle{std::chrono::hours(26)};
// A group that ran for less may be a script or a test, so its end is only a warning.
inline constexpr RealTime kEstablishedAfter{std::chrono::hours(1)};
// The steps of a rollout follow each other within this.
inline constexpr Windows kRolloutStep{2};

// ---- Members

// Kafka's default max.poll.interval.ms, for when the offsets topic does not tell a member's own.
inline constexpr RealTime kDefaultPollInterval{std::chrono::minutes(5)};
// An eviction follows a silence between these shares of the poll interval. A member that was
// silent for longer was polling, and left for another reason.
inline constexpr double kLeastEvictionShare = 0.7;
inline constexpr double kMostEvictionShare = 1.3;
// With timeouts unknown, a process that returns after this share of the default was evicted.
inline constexpr double kLeastGuessedEvictionShare = 0.45;
// A lost session shows as a silence between these shares of the session timeout.
inline constexpr double kLeastSessionShare = 0.6;
inline constexpr double kMostSessionShare = 1.3;
// A member that lasts no longer than this has failed. An autoscaler's stay longer. One that is
// lost stays listed until its session ends, so it gets more.
inline constexpr Windows kShortStay{1};
inline constexpr Windows kShortLostStay{1.5};
// A stranger takes somebody's place only if it comes at once. An autoscaler's steps do not.
inline constexpr Windows kStrangerReplacesWithin{0.3};
// The same process may take longer: Kubernetes backs off for up to five minutes.
inline constexpr Windows kProcessReturnsWithin{2};
// After a crash, the new process is listed for up to this long beside the old one.
inline constexpr Windows kLongestOverlap{0.5};
// Evidence of a loop is kept for this many poll intervals, within bounds: some clients set 24 days.
inline constexpr int kLoopPollIntervals = 4;
inline constexpr Windows kShortestLoopHorizon{6};
inline constexpr Windows kLongestLoopHorizon{24};
// The default `min_count` of a loop. Generations among the same members need this many more.
inline constexpr std::int64_t kLoopCount = 3;
inline constexpr std::int64_t kExtraIdleGenerations = 2;
// A loop is over after this, or after two of its periods.
inline constexpr Windows kLoopQuietAfter{1.5};
// A loop does harm once a partition has stood for this long, and for its overdue gaps.
inline constexpr Windows kHarmAfter{0.5};
// An heir has had its chance after this. It would be evicted itself after a whole window.
inline constexpr Windows kHeirFailsAfter{0.8};
// Kafka Streams probes for warmed-up replicas, but at most once a minute.
inline constexpr RealTime kShortestProbe{std::chrono::seconds(50)};
// Polling overrules the offsets topic on who is a member after this, or this in a rebalance.
inline constexpr Polls kDisagreeFor{4};
inline constexpr Windows kDisagreeWhileRebalancingFor{1.5};
// A group that first shows at a higher generation was not born just now.
inline constexpr std::int32_t kMostNewbornGenerations = 100;
// A coordinator that is silent for both of these is in trouble. Trouble this close is one event.
inline constexpr Polls kCoordinatorSilentPolls{4.5};
inline constexpr Windows kCoordinatorSilentFor{0.2};
// Its trouble hides a member's silence within the first, and explains a departure within the
// second.
inline constexpr Windows kTroubleHidesWithin{0.15};
inline constexpr Windows kTroubleExplainsWithin{0.5};
inline constexpr double kTroubleExplainsShare = 2.0 / 3;
// The default `min_count` of a storm, and the share of groups: a few always crash on their own.
inline constexpr std::int64_t kStormCount = 5;
inline constexpr double kStormShare = 0.5;
// Bounds on what is kept of a group's past.
inline constexpr std::size_t kMostEvents = 100;
inline constexpr std::size_t kMostDepartures = 1000;
inline constexpr std::size_t kMostMoments = 1000;

// ---- Retention, topics and the cluster

// The default `horizon` of a retention risk, unless half the retention is less.
inline constexpr RealTime kRetentionHorizon{std::chrono::hours(1)};
// Expiring offsets warn a day ahead, or at this share of their retention if that is less.
inline constexpr double kExpiryHorizonShare = 0.25;
// A log start that has missed this many of its periods has stopped moving.
inline constexpr int kMissedDeletions = 3;
// The default `min_count` of dead letters, and the share of its source's input that is a diversion.
inline constexpr std::int64_t kDeadLetterCount = 5;
inline constexpr double kDivertedShare = 0.25;
// A topic is silent after this, and this many times its longest pause, if it had flowed as long.
inline constexpr Windows kSilentAfter{2};
inline constexpr int kSilentPauses = 5;
// A rolling restart keeps a broker out of sync for minutes, and a part of a cluster out of sight.
inline constexpr Windows kUnderReplicatedAfter{3};
inline constexpr Windows kPartlyBlindAfter{3};

// ---- Share groups

// A record keeps coming back after this many failed deliveries. One is any restart.
inline constexpr std::int32_t kReturnsAfter = 2;
// What becomes of records is judged over this long, but over no fewer than this many.
inline constexpr Windows kDeliverySpan{0.5};
inline constexpr double kFewestJudged = 20;
// The default `min_count` of discarded records, and the share that is more than a few bad ones.
inline constexpr std::int64_t kDiscardCount = 5;
inline constexpr double kDiscardedShare = 0.25;
// A single record is told of only after this, by when a flood has become a large share.
inline constexpr Windows kExhaustionWait{0.2};

// ---- The past

// A past is judged in at most this many steps: a day at the default settings.
inline constexpr std::int64_t kMostPastSteps = 8640;
// A group that commits at least this often, and keeps up, needs no past end offsets.
inline constexpr Windows kSteadyGap{kSteadyGapInWindows};
// A member that nobody saw was evicted only if its silence was its poll interval, within this
// share.
inline constexpr double kEvictionSpread = 0.1;
// A past rests on other machines' clocks. It raises no alert until the group has been watched for
// longer than clients take to commit by default.
inline constexpr Duration kLongestAutoCommitGap = std::chrono::seconds(7);
inline constexpr RealTime kProofOfPast{kLongestAutoCommitGap};
// A record's age counts as a wait once its partition has been seen to stand for this long.
inline constexpr Windows kUnseenWaitAfter{0.1};
// A loop shows an event within this. All that is known of a group with none is that it has no loop.
inline constexpr Windows kLoopShowsWithin{2};
// Any alert about the cluster is found again within this.
inline constexpr Windows kClusterKnownAfter{4};

// ---- Incidents

// The default `for` of most alerts.
inline constexpr Windows kDefaultWait{1};
// A pending alert is dropped once its symptom has not shown for this long.
inline constexpr Windows kPendingExpiresAfter{1};
// An alert waits at most this long for a better name. With kStuckAfter and two polls, that keeps
// a standstill within two and a half windows.
inline constexpr Windows kMostDeferral{0.3};
// A firing alert takes another cause once that has fitted for this long, and lists this many.
inline constexpr Windows kCauseSettlesAfter{0.2};
inline constexpr std::size_t kMostCauses = 16;
// Alertmanager lets an alert expire six windows after its last push, and pushes are up to a fifth
// of a window apart.
inline constexpr Windows kAlertExpiresAfter{5.8};
// An adopted alert that has not been seen to hold is pushed only this close to its expiry. Until
// then, another copy's resolve is not undone.
inline constexpr Windows kAdoptedPushedWithin{1};
// A resolve is exported for long enough that Prometheus scrapes it.
inline constexpr Windows kResolvedKeptFor{1};

// ---- The record of an incident

// It starts this long before the onset, to show what was normal and what changed.
inline constexpr Windows kLeadIn{2};
// An alert that this process has no word of is taken for over after this, as the rule files do.
inline constexpr Windows kUnseenEndsAfter{4};
// An open record is saved this often, and whenever it has news.
inline constexpr Windows kRecordSavedEvery{1};
// Bounds on a record's lists, which keep it to a few kilobytes on disk.
inline constexpr std::size_t kMostRecordedAlerts = 32;
inline constexpr std::size_t kMostRecordedCauses = 32;
inline constexpr std::size_t kMostRecordedPartitions = 64;
inline constexpr std::size_t kMostRecordedMembers = 32;
inline constexpr std::size_t kMostRecordedEvents = 100;
inline constexpr std::size_t kMostRecordedRollouts = 16;
inline constexpr std::size_t kMostRecordedSamples = 120;
// Losses, skips and rewinds of all groups that are kept for an alert that has yet to fire.
inline constexpr std::size_t kMostRecentLosses = 4096;

}  // namespace lagwatch
