// Whether the tail of the offsets topic may stand in for polling one group. It does no I/O.
//
// Kafka puts a group's records on the partition that its name hashes to, but Redpanda hashes
// otherwise, and so does Kafka once that topic has been given more partitions. Silence on the wrong
// partition looks like a group that has stopped. So trust takes evidence, and polling can end it.
#pragma once

#include <optional>

#include "model/topic.h"

namespace lagwatch {

// How far the tail has read a partition, with no gap since the previous poll.
struct Coverage {
  Time as_of;   // All that was written by then has arrived, unless the connection has just died.
  Time passed;  // All that was written by then has arrived, for certain.
  Offset from = 0;  // Every record between these two has.
  Offset until = 0;
};

class TailTrust {
 public:
  // The partition on which the group's records have been seen.
  std::optional<PartitionId> home() const { return home_; }
  bool refuted() const { return refuted_; }
  bool trusted() const { return trusted_; }
  // Commits are known from a fetch that the tail has followed on from, and none is in doubt.
  bool current() const { return trusted_ && based_ && !doubted_since_; }
  std::optional<Time> covered_since() const { return covered_since_; }
  bool HeardCommitsSince(Time at) const { return commits_heard_at_ > at; }

  // Call these in each poll, in this order. `presumed` says that there is evidence from other
  // groups that this one's records would be seen.
  void Hear(PartitionId partition, bool commits, Time now);
  void Follow(std::optional<Coverage> coverage, bool presumed, Time now);
  void Rebase(Time now);  // What the tail has told so far is not to be built on.

  // The coordinator has answered. `differs` if that is not what was held.
  void Fetched(Time asked_at, bool differs, Time now);

 private:
  std::optional<PartitionId> home_;
  std::optional<Time> covered_since_;
  std::optional<Time> commits_heard_at_;
  std::optional<Time> doubted_since_;  // Polling saw a commit that the tail has yet to tell.
  bool based_ = false;
  bool refuted_ = false;
  bool trusted_ = false;
};

}  // namespace lagwatch
