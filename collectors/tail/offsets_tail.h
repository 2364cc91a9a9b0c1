// Follows the end of __consumer_offsets on a thread and a client of its own. It joins no group and
// commits nothing. It reads committed transactions only, so every commit that it reports is final.
//
// Call it from one thread. No call waits for Kafka.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.h"

struct rd_kafka_s;

namespace lagwatch {

struct TailOptions {
  using Properties = std::map<std::string, std::string>;

  // Makes a consumer handle with the user's settings and credentials, then `overrides` on top, and
  // no group.id. It may throw an exception whose text holds no secret. The tail polls the handle's
  // main queue. The handle can outlive the tail, so its deleter must own what its callbacks use.
  std::function<std::shared_ptr<rd_kafka_s>(const Properties& overrides)> connect;
  std::function<Time()> clock;                          // The snapshots' clock.
  std::function<bool(std::string_view group)> watches;  // If empty, every group.
  // The three functions above are called on the tail's thread, and never after its destructor.

  Duration interval = std::chrono::seconds(10);
  // Beyond either limit, the tail gives way to polling for a while.
  std::int64_t max_records_per_second = 200'000;
  std::size_t max_pending_bytes = std::size_t{16} << 20U;
};

struct TailedTopic {
  std::string name;
  std::vector<Commit> commits;  // The newest of each partition, with its time. Ascending.

  bool operator==(const TailedTopic&) const = default;
};

// What one group wrote since the previous Drain.
struct TailedGroup {
  std::string name;
  std::vector<GroupRecord> records;  // In log order.
  std::vector<TailedTopic> topics;   // By name. Topic filters are not applied.
  std::uint32_t commit_records = 0;
  bool refetch = false;  // Some of its commits were deleted or unreadable: ask the coordinator.

  bool operator==(const TailedGroup&) const = default;
};

// Totals since the tail was made.
struct TailCounts {
  std::int64_t records = 0;
  std::int64_t unknown_types = 0;
  std::int64_t unknown_versions = 0;
  std::int64_t unknown_tags = 0;
  std::int64_t malformed = 0;
  std::int64_t gave_way = 0;  // Times that a partition was left to polling.

  bool operator==(const TailCounts&) const = default;
};

struct TailBatch {
  TailState state = TailState::kStarting;  // kUp if every wanted partition is caught up.
  std::string problem;  // For kBehind, kDenied and kFailing: a sentence, with what to do.
  // The offsets partitions that are caught up, each with the time since which it has had no gap.
  // Commits that were fetched after that time stay current by applying `groups` to them.
  std::map<PartitionId, Time> covered_since;
  std::vector<TailedGroup> groups;  // By name. Only from the partitions above.
  TailCounts counts;
};

class OffsetsTail {
 public:
  explicit OffsetsTail(TailOptions options);
  // Waits two seconds at most.
  ~OffsetsTail();
  OffsetsTail(const OffsetsTail&) = delete;
  OffsetsTail& operator=(const OffsetsTail&) = delete;

  // Sets the offsets partitions to read. Until there is one, the tail makes no connection.
  void Watch(std::vector<PartitionId> partitions);

  // Takes what has arrived. `topics` give names to the topic ids in KIP-848 assignments; an id
  // that is not among them is left out.
  TailBatch Drain(const std::vector<Topic>& topics);

 private:
  class Reader;
  std::shared_ptr<Reader> reader_;
};

}  // namespace lagwatch
