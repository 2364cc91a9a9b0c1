// Decodes the records of __consumer_offsets, as Kafka 2.8 to 4.x write them. Any bytes are safe.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "collectors/tail/state_record.h"
#include "model/group.h"

namespace lagwatch {

struct TailCounts {
  std::int64_t records = 0;
  std::int64_t unknown_types = 0;
  std::int64_t unknown_versions = 0;
  std::int64_t unknown_tags = 0;
  std::int64_t malformed = 0;

  bool operator==(const TailCounts&) const = default;
};

inline TailCounts operator+(const TailCounts& a, const TailCounts& b) {
  return {.records = a.records + b.records,
          .unknown_types = a.unknown_types + b.unknown_types,
          .unknown_versions = a.unknown_versions + b.unknown_versions,
          .unknown_tags = a.unknown_tags + b.unknown_tags,
          .malformed = a.malformed + b.malformed};
}

struct CommitRecord {
  std::string_view topic;  // Into the key.
  PartitionId partition = 0;
  std::optional<Offset> offset;  // Absent if it was deleted, or cannot be read.
};

// Nothing, for a record that says nothing of use. KIP-848 assignments hold topic ids as names.
using OffsetsRecord = std::variant<std::monostate, CommitRecord, GroupRecord, StateRecord>;

// Every key starts with its group, so a record can be passed over without decoding it.
std::optional<std::string_view> GroupOfKey(std::string_view key);

// `value` is absent for a tombstone. What cannot be decoded is counted in `counts`.
OffsetsRecord DecodeOffsetsRecord(std::string_view key, std::optional<std::string_view> value,
                                  TailCounts& counts);

// A classic member's assignment, which is whatever its leader chose to write. Bytes that are not in
// the consumer protocol's format make the member `unreadable`, and spoil nothing else.
void DecodeAssignment(std::string_view bytes, Member& member);

// Gives KIP-848 assignments, which hold topic ids, their topics' names.
void NameTopics(const std::map<std::string_view, Name>& names,
                std::vector<TopicPartitions>& assignment);

// Without Kafka's leading slash.
std::string HostOf(std::string_view host);

// As Topic::id has it. Empty for the zero id of brokers that have none.
std::string TopicIdOf(std::int64_t high, std::int64_t low);

}  // namespace lagwatch
