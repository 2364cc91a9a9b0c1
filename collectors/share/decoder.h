// Decodes the records of __share_group_state, as Kafka 4.1 to 4.4 write them. Any bytes are safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/tail/decoder.h"

namespace lagwatch {

// Offsets that are in one state, after as many deliveries.
struct StateBatch {
  enum class State : std::uint8_t { kOpen, kAccepted, kArchived };

  Offset first = 0;
  Offset last = 0;  // Inclusive.
  State state = State::kOpen;
  std::int32_t deliveries = 0;
};

struct ShareRecord {
  enum class Kind : std::uint8_t { kSnapshot, kUpdate, kDeleted };

  Kind kind = Kind::kUpdate;
  std::string_view group;  // Into the key.
  std::string topic_id;
  PartitionId partition = 0;

  std::int32_t state_epoch = 0;          // kSnapshot. It rises when the group's offset is reset.
  std::optional<Offset> start;           // Absent: not known yet, or for an update as it was.
  std::optional<std::int32_t> complete;  // Records from `start` on. Kafka 4.1 does not say.
  std::vector<StateBatch> batches;
};

// `value` is absent for a tombstone. What cannot be decoded is counted in `counts`.
std::optional<ShareRecord> DecodeShareRecord(std::string_view key,
                                             std::optional<std::string_view> value,
                                             TailCounts& counts);

}  // namespace lagwatch
