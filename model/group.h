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
  kStreams,   // KIP-1071
  kShare,     // KIP-932
};

enum class GroupState : std::uint8_t {
  kUnknown,
  kEmpty,
  kStable,
  kPreparingRebalance,
  kCompletingRebalance,
  kReconciling,  // KIP-848's Assigning and Reconciling, which librdkafka cannot tell apart.
  kDead,
  kAssigning,  // A streams group, as is the next.
  kNotReady,   // Kafka has not accepted its topology, so nobody gets a task.
};

std::string_view ToString(GroupProtocol protocol);
std::string_view ToString(GroupState state);

constexpr bool IsRebalancing(GroupState state) {
  return state == GroupState::kPreparingRebalance || state == GroupState::kCompletingRebalance ||
         state == GroupState::kReconciling || state == GroupState::kAssigning ||
         state == GroupState::kNotReady;
}

struct TopicPartitions {
  Name name;
  std::vector<PartitionId> partitions;  // Ascending.

  bool operator==(const TopicPartitions&) const = default;
};

// A part of a streams group's work: one partition of each source topic of a subtopology.
struct Task {
  enum class Role : std::uint8_t { kActive, kStandby, kWarmUp };

  std::string id;  // As Streams logs it: "0_3".
  Role role = Role::kActive;

  bool operator==(const Task&) const = default;
};

std::string_view ToString(Task::Role role);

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

  // A streams group's member is one thread of this process. Only its active tasks read.
  std::optional<Name> process;
  SharedArray<Task> tasks;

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

// A share group's record that has been delivered, and not accepted.
struct FailingRecord {
  Offset offset = 0;
  std::int32_t deliveries = 0;
  bool archived = false;  // It has reached the delivery limit. If not, it will come back.

  bool operator==(const FailingRecord&) const = default;
};

// What became of a share group's records on one partition, since the previous snapshot.
struct Deliveries {
  Name topic;
  PartitionId partition = 0;
  bool past = false;  // It happened shortly before lagwatch began to read the group's state.
  std::int64_t accepted = 0;
  std::int64_t redelivered = 0;  // Deliveries after a record's first.
  std::int64_t exhausted = 0;    // Archived at the delivery limit.
  std::int64_t rejected = 0;     // Archived before that. Transaction markers are too.
  std::int64_t lone = 0;         // Those of them that were archived singly, as a marker is.
  // The last to be exhausted, or else the one that has come back most often.
  std::optional<FailingRecord> failing;

  bool operator==(const Deliveries&) const = default;
};

// One membership record of the offsets topic. What says KIP-848 is of every kind that has epochs.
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

  std::vector<Deliveries> deliveries;  // By topic. Only a share group has them.

  bool operator==(const Group&) const = default;
};

// The open record that a share group has been given most often on a partition, or null.
const FailingRecord* MostDelivered(const Group& group, const Name& topic, PartitionId partition);

// Absent if it has no commit there, as a share group never has.
std::optional<Offset> CommittedOffset(const Group& group, const Name& topic, PartitionId partition);

}  // namespace lagwatch
