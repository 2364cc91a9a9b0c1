// How a simulated group's clients are set up. The timeouts and sizes are the Java client's
// defaults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/group.h"
#include "tests/unit/sim/schedule.h"

namespace lagwatch {

// The offset that a client commits.
enum class CommitStyle : std::uint8_t {
  kPosition,         // Past markers and aborted records, as the Java client does by itself.
  kAfterLastRecord,  // So it rests behind a marker, as Spring Kafka and sarama do.
  kLastRecord,       // The record's own offset, so it always trails by one.
};

inline constexpr Duration kEachBatch = 0s;

struct GroupSpec {
  int members = 3;
  double speed = 100;  // Records a second, for each member.
  // A member commits at its first poll after this long, and when it gives partitions up.
  Duration commit_every = 5s;
  std::int64_t commit_after = 0;  // If set, a member commits after this many records instead.
  CommitStyle commit_style = CommitStyle::kPosition;
  bool commits_when_idle = false;  // It repeats a commit that has not moved.
  bool never_commits = false;      // It keeps its offsets elsewhere.
  std::int64_t batch_size = 500;   // max.poll.records
  std::int64_t fetch_size = 0;     // If set, a member reads this many from one partition at a time.
  Duration delay{};                // It handles no record that is younger.
  bool from_latest = false;        // Where it starts without a commit.

  GroupProtocol protocol = GroupProtocol::kClassic;  // kSimple assigns itself, and never joins.
  bool cooperative = false;                          // Classic only.
  bool static_members = false;                       // Classic only.
  std::string assignor;                              // By default, the protocol's usual one.
  std::string client_id;                             // By default, the pod's name.
  Duration poll_timeout = 5min;
  Duration session_timeout = 45s;
  bool watches_partitions = true;  // New partitions start a rebalance, unlike with kafka-go.
  // The leader hands its own topics to every member and no other topic to any, as kafkajs does.
  bool assigns_leaders_topics = false;

  std::vector<std::string> topics;  // By default, the topic that was made last.
  // Pod n takes entry n, counting round. By default, every pod subscribes to all of `topics`.
  std::vector<std::vector<std::string>> subscriptions;
};

}  // namespace lagwatch
