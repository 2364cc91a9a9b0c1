// All that the rules remember between snapshots, as one plain value that can be saved.
//
// Journals store the fields of every struct in model/ by position: add fields at the end.
// A duration named `..._for` counts only time that was observed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/alert.h"
#include "model/membership_state.h"
#include "model/report.h"

namespace lagwatch {

struct AlertMemory {
  Alert alert;
  Duration bad_for{};
  Duration unclear_for{};

  bool operator==(const AlertMemory&) const = default;
};

struct PartitionMemory {
  std::vector<Reading> ends;  // Oldest first, and sparser with age.
  bool fresh = false;         // The latest snapshot brought a new end offset.
  double input_rate = 0;      // Records a second, over a window.

  std::optional<Reading> start;  // With the time at which it was first seen there.
  Duration start_period{};       // Between its last two moves. Zero until it has moved twice.
  double start_rate = 0;
  bool start_moved = false;

  std::optional<Offset> held_at;  // The last stable offset, while it is below the end.
  Duration held_for{};
  Duration offline_for{};
  Duration under_min_isr_for{};
  std::vector<BrokerId> joining;  // Replicas that a reassignment is still filling.

  bool operator==(const PartitionMemory&) const = default;
};

struct TopicMemory {
  Name name;
  std::string id;
  std::int64_t incarnation = 0;  // Tells it from an earlier topic of the same name.
  SharedArray<PartitionLayout> layout;
  std::vector<PartitionMemory> partitions;
  std::int64_t isr_shrinks = 0;

  bool operator==(const TopicMemory&) const = default;
};

// One group on one partition. There may be a million, so it has a constant, small size.
struct CommitMemory {
  PartitionId partition = 0;
  bool committed = true;  // If not, it is owned and `offset` is its end at first sight.
  bool moved = false;
  bool disturbed = true;     // The present gap began unseen, or a rebalance came in it.
  std::uint8_t gaps = 0;     // That its rhythm was learnt from, up to 255.
  std::uint8_t markers = 0;  // Offsets after the commit that seem to hold no record.
  bool settled = false;      // `markers` is final until the next move.
  Offset offset = 0;
  Offset end = 0;
  Offset lost_up_to = -1;  // The log start that losses have been counted up to, once known.
  std::int64_t step = 0;   // Of the last move.
  std::int64_t floor = 0;  // The backlog that the last move left.
  float peak = 0;          // The floor's recent high, which fades over a window.
  float gap = 0;           // Its rhythm, in seconds.
  float still_for = 0;     // Seconds since the last move.
  float waiting_for = 0;   // Those of them in which records waited.
  float stalled_for = 0;   // Those of them with no excuse.
  float silence = 0;       // A long wait that ended just now, and how long ago that was.
  float silence_age = 0;

  bool operator==(const CommitMemory&) const = default;
};

// A commit that went back.
struct Rewind {
  PartitionId partition = 0;
  Offset from = 0;
  Offset to = 0;
  bool confirmed = false;  // A second reading agreed. A new coordinator can give one stale answer.

  bool operator==(const Rewind&) const = default;
};

// A loss or a skip, which is reported for a window after it.
struct Mishap {
  std::int64_t records = 0;
  Duration quiet_for{};
  std::vector<PartitionId> partitions;

  bool operator==(const Mishap&) const = default;
};

struct KnownAge {
  PartitionId partition = 0;
  Offset offset = 0;
  Time asked_at;
  Time written_at;

  bool operator==(const KnownAge&) const = default;
};

struct GroupTopicMemory {
  Name name;
  std::int64_t incarnation = 0;
  std::vector<CommitMemory> commits;  // By partition.
  std::vector<KnownAge> ages;         // By partition.
  bool abandoned = false;
  std::optional<Time> committed_at;

  SharedArray<LagSample> history;
  std::optional<LagSample> open_sample;
  std::optional<Time> trend_from;  // Earlier history says nothing about the present trend.
  std::int64_t produced = 0;
  std::int64_t consumed = 0;

  std::int64_t lost_records = 0;
  std::int64_t skipped_records = 0;
  std::int64_t rewound_records = 0;
  Mishap loss;
  Mishap skip;
  std::vector<Rewind> rewinds;

  bool operator==(const GroupTopicMemory&) const = default;
};

// Whether and how a group runs.
struct Life {
  bool alive = false;          // It has been seen with a member, or with a commit that moved.
  bool self_assigned = false;  // It commits without members.
  std::int32_t comebacks = 0;
  Duration watched_for{};
  Duration ran_for{};
  Duration back_for{};  // Since it last came back.
  Duration idle_for{};  // With no member and no commit.
  Duration memberless_for{};
  std::optional<Time> active_at;  // When it last had a member or a commit.

  bool operator==(const Life&) const = default;
};

struct GroupMemory {
  Name name;
  std::optional<Time> commits_at;
  Life life;
  MembershipState membership;
  SharedArray<Member> owners;
  std::int64_t commits = 0;
  std::vector<GroupTopicMemory> topics;  // By name.
  std::vector<AlertMemory> alerts;

  bool operator==(const GroupMemory&) const = default;
};

struct BrokerMemory {
  BrokerId id = 0;
  Duration out_of_sync_for{};

  bool operator==(const BrokerMemory&) const = default;
};

struct RuleState {
  std::optional<Time> at;
  std::optional<Time> metadata_at;
  std::string cluster_id;
  Duration watched_for{};
  bool knows_all_groups = false;  // So a group that appears now is new.
  std::int64_t incarnations = 0;
  std::vector<TopicMemory> topics;    // By name.
  std::vector<GroupMemory> groups;    // By name.
  std::vector<BrokerMemory> brokers;  // Those that are out of sync.
  std::vector<AlertMemory> alerts;    // Those that name no group.

  bool operator==(const RuleState&) const = default;
};

}  // namespace lagwatch
