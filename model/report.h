// What the rules made of a snapshot: figures, verdicts and alerts. Immutable once published.
// A figure is present only where it is known and means something.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/alert.h"
#include "model/rule_options.h"
#include "model/snapshot.h"
#include "model/timeline.h"

namespace lagwatch {

enum class PartitionProblem : std::uint8_t {
  kNone,
  kNoLeader,
  kOpenTransaction,
  kStuck,
  kHot,
  kNoCommit,
  kRecordsLost,
  kNoOwner,
  kCommitPastEnd,
  kCommitBeforeStart,
  kRedelivered,
};

// Worst first.
enum class Verdict : std::uint8_t {
  kCritical,
  kWarning,
  kPending,   // An alert is pending.
  kUnknown,   // Facts are missing.
  kLearning,  // It has not been watched long enough to judge what waits for it.
  kBehind,    // It is late, and no alert says so.
  kHealthy,
  kResting,  // Not running, and that is in order for now.
  kDormant,  // Never seen alive.
  kIgnored,
};

std::string_view ToString(PartitionProblem problem);
std::string_view ToString(Verdict verdict);

struct Age {
  Duration value{};
  bool lower_bound = false;  // The true age is not known yet, and is at least this.

  bool operator==(const Age&) const = default;
};

// A stretch of a group's history on a topic, which ends at `at` and starts at the sample before.
struct LagSample {
  Time at;
  std::int64_t lag = 0;       // At its end.
  std::int64_t floor = 0;     // The least lag in it that waiting for a commit does not explain.
  Duration delay{};           // That floor, as time.
  std::int64_t produced = 0;  // Running totals at its end: only their differences mean anything.
  std::int64_t consumed = 0;

  bool operator==(const LagSample&) const = default;
};

// The time between two readings that were too far apart to draw a line through.
struct Gap {
  Time from;
  Time to;

  bool operator==(const Gap&) const = default;
};

// The two delays that objectives and autoscalers build on. docs/on-call.md says how.
struct Lateness {
  // How late the group is on a topic, beyond what its commit rhythm or a retry delay explains.
  Duration delay{};
  Duration scalable{};  // The part of that which more members would cure.

  bool operator==(const Lateness&) const = default;
};

struct PartitionReport {
  PartitionId partition = 0;
  PartitionProblem problem = PartitionProblem::kNone;
  bool stands = false;     // Records have waited on it for well over the rhythm.
  std::optional<Age> age;  // Of its oldest unread record.
  // Its readable, unread records, where a commit that is missing or outside the log hides them.
  std::optional<std::int64_t> backlog;

  bool operator==(const PartitionReport&) const = default;
};

struct GroupTopicReport {
  Name name;
  bool abandoned = false;  // The live group no longer reads it.
  bool caught_up = false;  // Nothing is known to wait, on any partition.
  bool stands = false;     // Records have waited on a partition for well over the rhythm.
  std::optional<Duration> progress_age;  // Since a commit moved on, if one is known to have.
  std::optional<std::int64_t> lag;       // Summed over the partitions where it is known.
  std::optional<std::int64_t> waiting;   // The lag, and the records of partitions with no commit.
  std::vector<Offset> ends_then;         // For LagOf. Empty unless the commits are known late.
  std::optional<Age> age;                // Of the oldest unread record. A bound is not exported.
  std::optional<Lateness> lateness;
  std::optional<double> input_rate;  // Records a second, over about a window.
  std::optional<double> consume_rate;
  std::optional<Duration> catch_up;
  std::optional<std::int32_t> members_needed;
  std::optional<Duration> commit_gap;  // The learnt rhythm.
  std::optional<Duration> commit_age;
  std::optional<Duration> stuck_for;
  std::optional<Duration> retention_headroom;
  std::int64_t lost_records = 0;
  std::int64_t skipped_records = 0;
  std::int64_t rewound_records = 0;
  std::optional<std::int64_t> redeliveries;  // These two are a share group's.
  std::optional<std::int64_t> discarded_records;
  std::vector<PartitionReport> partitions;  // Only those with a problem or a wait. Ascending.
  SharedArray<LagSample> history;           // Oldest first, and coarser with age.
  SharedArray<Gap> gaps;                    // In that history.

  bool operator==(const GroupTopicReport&) const = default;
};

struct GroupReport {
  Name name;
  Verdict verdict = Verdict::kUnknown;
  std::string reason;             // The verdict in a sentence.
  Expect expect = Expect::kAuto;  // As configured or learnt.
  // It is well, and enough of it is known to say that any incident of an earlier process is over.
  bool all_clear = false;
  SharedArray<Member> owners;  // The members at the last time that assignments were shown.
  MembershipHistory membership;
  std::optional<Rollout> rollout;        // The one that brought its members. Only beside an alert.
  std::shared_ptr<const Labels> labels;  // The user's. Null for none.
  std::optional<std::int32_t> idle_members;
  // Partition commits seen: all with the tail, else those that moved. A share group has none.
  std::optional<std::int64_t> commits;
  std::optional<Time> offsets_expire_at;
  std::vector<GroupTopicReport> topics;  // By name.

  bool operator==(const GroupReport&) const = default;
};

struct TopicReport {
  Name name;
  std::int64_t isr_shrinks = 0;

  bool operator==(const TopicReport&) const = default;
};

struct Report {
  Time at;
  Duration watched_for{};  // Observed time behind the verdicts, across restarts.
  // Pending and firing alerts, and those that this cycle resolved. Worst first.
  // One has just fired if its `fired_at` equals `at`.
  std::vector<Alert> alerts;
  std::vector<Alert> resolved;      // In the last window, without their texts.
  std::vector<GroupReport> groups;  // One for each group of the snapshot, in the same order.
  std::vector<TopicReport> topics;  // Likewise.
  Wanted wanted;

  bool operator==(const Report&) const = default;
};

}  // namespace lagwatch
