// What Kafka said about one consumer group. Part of a Snapshot.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/name.h"
#include "model/shared.h"
#include "model/time.h"
#include "model/topic.h"

namespace lagwatch {

// Journals store the enums of this file by number: add values at the end.

enum class GroupProtocol : std::uint8_t {
  kUnknown,
  kClassic,
  kConsumer,  // KIP-848
  kSimple,    // It only commits, and nobody has ever joined it.
};

enum class GroupState : std::uint8_t {
  kUnknown,
  kEmpty,
  kStable,
  kPreparingRebalance,
  kCompletingRebalance,
  kReconciling,  // KIP-848's Assigning and Reconciling, which librdkafka cannot tell apart.
  kDead,
};

std::string_view ToString(GroupProtocol protocol);
std::string_view ToString(GroupState state);

constexpr bool IsRebalancing(GroupState state) {
  return state == GroupState::kPreparingRebalance || state == GroupState::kCompletingRebalance ||
         state == GroupState::kReconciling;
}

struct TopicPartitions {
  Name name;
  std::vector<PartitionId> partitions;  // Ascending.

  bool operator==(const TopicPartitions&) const = default;
};

struct Member {
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string host;  // Without Kafka's leading slash.
  // Each by topic name. A classic group shows no assignment while it rebalances.
  std::vector<TopicPartitions> assignment;
  std::optional<std::vector<TopicPartitions>> target;  // KIP-848 only.

  // Only the offsets topic tells these, so only the members of a GroupRecord have them.
  std::optional<Duration> poll_timeout;
  std::optional<Duration> session_timeout;
  // The topics that it asked for, by name. Absent too for a pattern that the broker resolves.
  std::optional<std::vector<Name>> subscription;

  // Its assignment is not in the consumer protocol's format, so it may own any partition.
  bool unreadable = false;

  bool operator==(const Member&) const = default;
};

// What every output calls a member: "billing-2 on 10.2.0.14" for a static one, and else
// "rdkafka on 10.2.0.14 (id ending 9f31c2)". Members often share a client id and a host, and the
// end of the id is what tells them apart in their own logs.
std::string Describe(const Member& member);

struct Commit {
  PartitionId partition = 0;
  Offset offset = 0;                 // Never negative: a partition with no commit has no entry.
  std::optional<Time> committed_at;  // The newest commit, moving or not, if the tail saw it.

  bool operator==(const Commit&) const = default;
};

struct TopicCommits {
  Name name;
  SharedArray<Commit> partitions;  // Ascending.

  bool operator==(const TopicCommits&) const = default;
};

// One membership record of the offsets topic.
struct GroupRecord {
  enum class Kind : std::uint8_t {
    kGeneration,      // Classic: `generation`, `protocol` and every member.
    kEpoch,           // KIP-848: the group epoch, in `generation`.
    kMemberUpdated,   // KIP-848: one member joined, or changed its subscription.
    kMemberAssigned,  // KIP-848: one member's id, assignment and epoch (-2: a static one left).
    kMemberRemoved,   // KIP-848: one member's id.
    kDeleted,         // A group tombstone: deleted, expired or converted to the other protocol.
  };

  Kind kind = Kind::kGeneration;
  Time at;  // When the coordinator wrote it, on the snapshots' clock.
  std::int32_t generation = 0;
  std::string protocol;  // The assignor.
  std::vector<Member> members;

  bool operator==(const GroupRecord&) const = default;
};

struct Group {
  Name name;
  GroupProtocol protocol = GroupProtocol::kUnknown;
  std::optional<BrokerId> coordinator;
  std::optional<PartitionId> offsets_partition;

  // When `state`, `assignor` and `members` were last known to hold. Absent: they are unknown.
  std::optional<Time> described_at;
  GroupState state = GroupState::kUnknown;
  std::string assignor;
  SharedArray<Member> members;  // By id.

  // When `commits` were last known to hold. Absent: they are unknown.
  std::optional<Time> commits_at;
  SharedArray<TopicCommits> commits;  // By name. Watched topics only.

  // The tail covered this group, with no gap, since the previous snapshot.
  bool tailed = false;
  std::vector<GroupRecord> records;  // Since the previous snapshot, in log order.
  std::uint32_t commit_records = 0;  // Partition commits that the tail saw in that time.

  bool operator==(const Group&) const = default;
};

// Absent if it has no commit there.
std::optional<Offset> CommittedOffset(const Group& group, const Name& topic, PartitionId partition);

}  // namespace lagwatch
