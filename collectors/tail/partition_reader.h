// Fetches some partitions of one topic, on a client of its own. It joins no group, and reads
// committed transactions only. Not thread-safe.
#pragma once

#include <set>
#include <vector>

#include "collectors/client.h"

namespace lagwatch {

// For how long a broker holds a tail's fetch. Few large fetches cost both sides far less than one
// for each record.
Duration FetchWaitOf(Duration interval);

class PartitionReader {
 public:
  using Message = Handle<rd_kafka_message_t, rd_kafka_message_destroy>;

  // `reset` is its auto.offset.reset. Throws as Client does.
  PartitionReader(const Credentials& credentials, std::string_view topic, Duration fetch_wait,
                  const char* reset);
  ~PartitionReader();
  PartitionReader(const PartitionReader&) = delete;
  PartitionReader& operator=(const PartitionReader&) = delete;

  const std::set<PartitionId>& running() const { return running_; }
  void Start(PartitionId partition, Offset offset);
  void Stop(PartitionId partition);

  // Records, errors and ends of partitions. It waits for the first, for as long as a fetch may.
  std::vector<Message> Next();

  std::string TakeComplaint();  // Empty if there is none. It holds no secret.
  bool IsStranded() const { return client_.IsStranded(); }

 private:
  const Duration fetch_wait_;
  Client client_;
  Handle<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
  Handle<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
  std::set<PartitionId> running_;
};

inline std::string_view KeyOf(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.key), message.key_len};
}

// Absent for a tombstone.
inline std::optional<std::string_view> ValueOf(const rd_kafka_message_t& message) {
  if (message.payload == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(message.payload), message.len);
}

// When it was written, by its broker's clock. `to_wall` is that less the snapshots' clock.
Time StampOf(const rd_kafka_message_t& message, Time now, Duration to_wall);

}  // namespace lagwatch
