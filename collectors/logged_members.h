// Gives streams and share groups their members, from __consumer_offsets. It replays each one's
// partition once, in the background, and the tail takes over from there.
//
// Call it from one thread. No call waits for Kafka.
#pragma once

#include <stop_token>

#include "collectors/known_group.h"
#include "collectors/topics.h"

namespace lagwatch {

class LoggedMembers {
 public:
  LoggedMembers(Context& context, const Topics& topics) : context_(context), topics_(topics) {}
  ~LoggedMembers() { stop_.request_stop(); }
  LoggedMembers(const LoggedMembers&) = delete;
  LoggedMembers& operator=(const LoggedMembers&) = delete;

  // Drops what is being read, which is of another cluster.
  void Reset();

  // Call it in each poll, with the groups that librdkafka does not list, once they have the tail's
  // news.
  void Follow(std::span<KnownGroup* const> groups, const TailBatch& batch,
              const Credentials& credentials);

 private:
  struct Job;

  void TakeReplays(std::span<KnownGroup* const> groups);
  void StartReplays(std::span<KnownGroup* const> groups, const Credentials& credentials);

  Context& context_;
  const Topics& topics_;
  std::stop_source stop_;
  std::shared_ptr<Job> job_;
  Backoff failed_;
  std::string error_;
};

}  // namespace lagwatch
