// Follows the end of __consumer_offsets on a thread and a client of its own. It joins no group and
// commits nothing. It reads committed transactions only, so every commit that it reports is final.
//
// Call it from one thread. No call waits for Kafka.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "collectors/client.h"
#include "collectors/tail/decoder.h"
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
  std::vector<GroupRecord> records;  // In log order.
  std::vector<TailedTopic> topics;   // Topic filters are not applied.
  std::uint32_t commit_records = 0;
  bool refetch = false;  // Some of its commits were deleted or unreadable: ask the coordinator.
};

struct TailBatch {
  TailState state = TailState::kStarting;  // kUp if every wanted partition is covered.
  std::set<PartitionId> covered;           // Read with no gap since the previous Drain.
  std::vector<TailedGroup> groups;
  TailCounts counts;  // Since the tail was made.
};

class OffsetsTail {
 public:
  explicit OffsetsTail(TailOptions options);
  ~OffsetsTail();
  OffsetsTail(const OffsetsTail&) = delete;
  OffsetsTail& operator=(const OffsetsTail&) = delete;

  // Takes what has arrived. `ends` are the partitions to follow, each with a recent end offset if
  // one is known. A new one starts there, and one that has not got there is not covered.
  TailBatch Drain(const std::map<PartitionId, std::optional<Offset>>& ends);

 private:
  class Reader;
  std::shared_ptr<Reader> reader_;
};

}  // namespace lagwatch
