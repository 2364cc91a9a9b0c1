#include "collectors/share/decoder.h"

#include <algorithm>
#include <limits>

#include "collectors/tail/fields.h"

namespace lagwatch {
namespace {

enum RecordType : std::int16_t { kSnapshot = 0, kUpdate = 1 };
enum DeliveryState : std::int8_t { kAcknowledged = 2, kArchived = 4 };

// Returns whether it is possible.
bool ReadBatch(Wire& wire, StateBatch& batch, TailCounts& counts) {
  batch.first = wire.Read<Offset>();
  batch.last = wire.Read<Offset>();
  const auto state = wire.Read<std::int8_t>();
  if (state == kAcknowledged) batch.state = StateBatch::State::kAccepted;
  if (state == kArchived) batch.state = StateBatch::State::kArchived;
  batch.deliveries = wire.Read<std::int16_t>();
  SkipTags(wire, counts, 0);
  return batch.first >= 0 && batch.first <= batch.last && batch.last < kMostOffset &&
         batch.last - batch.first < std::numeric_limits<std::int32_t>::max() &&
         batch.deliveries >= 0;
}

bool ReadValue(Wire& wire, ShareRecord& record, TailCounts& counts) {
  const bool snapshot = record.kind == ShareRecord::Kind::kSnapshot;
  wire.BeFlexible(true);
  wire.Read<std::int32_t>();  // The snapshot's epoch.
  if (snapshot) record.state_epoch = wire.Read<std::int32_t>();
  wire.Read<std::int32_t>();  // The leader's.
  if (const auto start = wire.Read<Offset>(); start >= 0)
    record.start = std::min(start, kMostOffset);
  if (snapshot) wire.Take(2 * sizeof(std::int64_t));  // When it was created, and written.
  bool possible = true;
  wire.Array(
      [&] { possible = ReadBatch(wire, record.batches.emplace_back(), counts) && possible; });
  wire.Tags([&](std::uint64_t tag, std::string_view bytes) {
    if (tag > 0) {
      ++counts.unknown_tags;
    } else if (const auto complete = Wire(bytes).Read<std::int32_t>(); complete >= 0) {
      record.complete = complete;
    }
  });
  return possible && wire.ok();
}

}  // namespace

std::optional<ShareRecord> DecodeShareRecord(std::string_view key,
                                             std::optional<std::string_view> value,
                                             TailCounts& counts) {
  using Kind = ShareRecord::Kind;
  Wire head(key);
  const auto type = head.Read<std::int16_t>();
  if (type != kSnapshot && type != kUpdate) {
    ++counts.unknown_types;
    return std::nullopt;
  }
  ShareRecord record = {.kind = type == kSnapshot ? Kind::kSnapshot : Kind::kUpdate,
                        .group = head.String()};
  record.topic_id = ReadTopicId(head);
  record.partition = head.Read<PartitionId>();
  Wire wire(value.value_or(""));
  if (!value) {
    record.kind = Kind::kDeleted;
  } else if (wire.Read<std::int16_t>() != 0) {
    ++counts.unknown_versions;
    return std::nullopt;
  }
  if (head.ok() && record.partition >= 0 && (!value || ReadValue(wire, record, counts)))
    return record;
  ++counts.malformed;
  return std::nullopt;
}

}  // namespace lagwatch
