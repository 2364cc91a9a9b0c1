// What Kafka still tells of the time before lagwatch watched a group. Part of a Snapshot.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/group.h"

namespace lagwatch {

// A partition's commit records. Compaction keeps a key's last record, so whatever it has removed
// came before the first of these.
struct PartitionPast {
  PartitionId partition = 0;
  std::vector<Reading> commits;  // The first that was read, then each change. Oldest first.
  Time committed_at;             // The newest record, moving or not.

  bool operator==(const PartitionPast&) const = default;
};

struct TopicPast {
  Name name;
  std::vector<PartitionPast> partitions;  // Ascending. One with no record has no entry.

  bool operator==(const TopicPast&) const = default;
};

struct GroupPast {
  Name name;
  // The time that was read. If these are equal, the offsets topic could not be read, and all that
  // is known is that the group has committed a record that was written within the look-back.
  Time from;
  Time until;
  Time whole_from;  // Before this, compaction has removed records.
  // Since then it has kept up, with the same members. Only its last commits are given, and no ends.
  std::optional<Time> steady_since;
  std::vector<GroupRecord> records;  // In log order.
  std::vector<TopicPast> topics;     // By name.

  bool was_read() const { return from < until; }
  bool operator==(const GroupPast&) const = default;
};

// A partition's end offset at a past time, by its records' timestamps.
struct PastEnd {
  PartitionId partition = 0;
  Time at;
  Offset offset = 0;
  std::optional<Time> next_at;  // When the next record was written. Absent: none has been.

  bool operator==(const PastEnd&) const = default;
};

struct LogPast {
  Name name;
  std::vector<PastEnd> ends;  // By partition, then by time.

  bool operator==(const LogPast&) const = default;
};

// Journals store this by number: add values at the end.
enum class LookBackState : std::uint8_t {
  kOff,
  kReading,
  kDone,
  kPartial,  // The budget ran out, or a broker failed.
  kUnread,   // The offsets topic may not be read.
};

std::string_view ToString(LookBackState state);

struct LookBack {
  LookBackState state = LookBackState::kOff;
  // By name. Each group's past appears in one snapshot, beside the ends that go with it.
  std::vector<GroupPast> groups;
  std::vector<LogPast> logs;

  bool operator==(const LookBack&) const = default;
};

// The longest gap between the commits of a group that counts as steady.
inline constexpr double kSteadyGapInWindows = 0.2;

// The finest that a past is kept and judged: as a poll would have seen it at the default settings.
Duration PastStepOf(Duration interval, Duration window);

}  // namespace lagwatch
