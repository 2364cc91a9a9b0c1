// What Kafka said about one topic. Part of a Snapshot.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/name.h"
#include "model/shared.h"
#include "model/time.h"

namespace lagwatch {

using BrokerId = std::int32_t;
using PartitionId = std::int32_t;
using Offset = std::int64_t;

// No log is this long, but a client may commit any number. Thousands of these add up safely.
inline constexpr Offset kMostOffset = Offset{1} << 50U;

inline constexpr std::string_view kOffsetsTopic = "__consumer_offsets";
inline constexpr std::string_view kShareStateTopic = "__share_group_state";

struct PartitionLayout {
  std::optional<BrokerId> leader;
  std::vector<BrokerId> replicas;  // The preferred leader first.
  std::vector<BrokerId> isr;

  bool operator==(const PartitionLayout&) const = default;
};

// An offset, never negative, and when it was asked for. A reading that is carried into later
// snapshots keeps its time, which is how the rules tell old news from an offset that stands still.
struct Reading {
  Offset offset = 0;
  Time at;

  bool operator==(const Reading&) const = default;
};

struct PartitionOffsets {
  std::optional<Reading> start;   // The log start. Read before the cycle's commits.
  std::optional<Reading> end;     // The high watermark. Read after the commits beside it.
  std::optional<Reading> stable;  // The last stable offset.

  bool operator==(const PartitionOffsets&) const = default;
};

struct TopicConfig {
  std::optional<std::int32_t> min_insync_replicas;
  std::optional<Duration> retention;            // Absent if unlimited.
  std::optional<std::int64_t> retention_bytes;  // Absent if unlimited.
  bool deletes = true;                          // cleanup.policy includes `delete`.

  bool operator==(const TopicConfig&) const = default;
};

struct Topic {
  Name name;
  std::string id;        // Kafka's topic id, or empty if unknown. A new id is a new topic.
  bool watched = true;   // It passes the topic filters. Others are here only as evidence.
  bool exported = true;  // This process, among the shards, owns its series and its own alerts.
  SharedArray<PartitionLayout> layout;    // By partition. Empty if unknown.
  SharedArray<PartitionOffsets> offsets;  // By partition. Empty if none is known.
  std::optional<TopicConfig> config;

  bool operator==(const Topic&) const = default;
};

// The offsets of a partition, all unknown if the topic has no such partition.
inline const PartitionOffsets& OffsetsOf(const Topic& topic, PartitionId partition) {
  static constexpr PartitionOffsets kUnknown;
  const auto index = static_cast<std::size_t>(partition);
  return index < topic.offsets.size() ? topic.offsets[index] : kUnknown;
}

}  // namespace lagwatch
