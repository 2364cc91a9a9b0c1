// Follows the end of __consumer_offsets on a thread and a client of its own. It joins no group and
// commits nothing. It reads committed transactions only, so every commit that it reports is final.
//
// Call it from one thread. No call waits for Kafka.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "collectors/client.h"
#include "collectors/tail/decoder.h"
#include "collectors/tail/partition_reader.h"
#include "collectors/tail/request.h"
#include "collectors/tail/trust.h"
#include "model/snapshot.h"

namespace lagwatch {

struct TailOptions {
  Credentials credentials;
  // These two are called on the tail's thread, which may outlive the tail by a moment.
  std::function<Time()> clock;
  std::function<bool(std::string_view group)> watches;  // If empty, every group.
  Duration interval = std::chrono::seconds(10);
  // Beyond this, the tail costs more than polling, and gives way to it for a while.
  std::int64_t max_records_per_second = 200'000;
};

struct TailedTopic {
  std::string name;
  std::vector<Commit> commits;  // The newest of each partition, with its time. Ascending.
};

// What one group wrote since the previous Drain.
struct TailedGroup {
  std::string name;
  PartitionId partition = 0;  // Of the offsets topic, where it last committed, or else wrote.
  bool scattered = false;     // It wrote to another too.
  std::vector<GroupRecord> records;  // In log order.
  std::vector<StateRecord> states;   // Likewise. Only streams and share groups write them.
  std::vector<TailedTopic> topics;   // Topic filters are not applied.
  std::uint32_t commit_records = 0;
  bool refetch = false;  // Some of its commits were deleted or unreadable: ask the coordinator.
};

// Whether groups write to the partitions that Apache Kafka's hash of their names gives.
enum class HashEvidence : std::uint8_t { kNone, kHolds, kFails };

struct TailBatch {
  TailState state = TailState::kStarting;  // kUp if every wanted partition is covered.
  std::string error;                       // Why not, if that is known. It holds no secret.
  std::map<PartitionId, Coverage> covered;
  HashEvidence hash = HashEvidence::kNone;
  std::vector<TailedGroup> groups;
  TailCounts counts;  // Since the tail was made.
};

class OffsetsTail {
 public:
  explicit OffsetsTail(TailOptions options);
  ~OffsetsTail();
  OffsetsTail(const OffsetsTail&) = delete;
  OffsetsTail& operator=(const OffsetsTail&) = delete;

  // Takes what has arrived. A new partition starts at its `end`.
  TailBatch Drain(const TailRequest& request);

 private:
  class Reader;
  std::shared_ptr<Reader> reader_;
};

}  // namespace lagwatch
