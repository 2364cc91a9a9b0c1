// The detectors, one to a file. Each says what one cycle shows; rules/alert_book.h keeps time and
// precedence. The rebalance detectors are in rules/rebalance/.
#pragma once

#include <optional>
#include <vector>

#include "rules/finding.h"
#include "rules/progress.h"

namespace lagwatch {

// ---- A group on a topic

// Finds a floor of lag that keeps rising on most partitions. Sawtooths, bursts that are being
// drained and shrinking backlogs do not raise the floor for long.
Finding DetectLagGrowing(const GroupProgress& group, const TopicProgress& topic);

// Finds partitions that fall behind while their siblings keep up.
//
// The commit must still be moving: a partition that stands still is stuck, not hot.
// Siblings are compared by their median, which one outlier cannot drag along.
Finding DetectHotPartition(const GroupProgress& group, const TopicProgress& topic);
std::vector<PartitionId> HotPartitionsOf(const TopicProgress& topic);

// Finds owned partitions whose commit stands still, with records waiting, for far longer than the
// group's rhythm.
Finding DetectPartitionStuck(const GroupProgress& group, const TopicProgress& topic);

// Compares lag with the user's own limits.
Finding DetectLagHigh(const GroupProgress& group, const TopicProgress& topic);

// Finds unread records that retention is about to delete.
Finding DetectRetentionRisk(const GroupProgress& group, const TopicProgress& topic);

struct Headroom {
  Duration left{};
  PartitionId partition = 0;
};
// Absent if the group is not losing ground to retention.
std::optional<Headroom> HeadroomOf(const GroupProgress& group, const TopicProgress& topic);

// Report what the commit tracker saw happen.
Finding DetectRecordsLost(const GroupProgress& group, const TopicProgress& topic);
Finding DetectOffsetsRewound(const GroupProgress& group, const TopicProgress& topic);
Finding DetectOffsetsSkipped(const GroupProgress& group, const TopicProgress& topic);

// Blames an open transaction for a group's wait. For a sidecar, which raises no cluster alerts.
Finding DetectGroupAtTransaction(const GroupProgress& group, const TopicProgress& topic);

// ---- A group

// Finds a group with no member and no commit while records wait.
Finding DetectGroupStopped(const GroupProgress& group);

// Finds a group that is expected back, and whose commits Kafka will soon delete.
Finding DetectOffsetsExpiring(const GroupProgress& group);
std::optional<Time> OffsetsExpiryOf(const GroupProgress& group);

// Finds more members than there are partitions.
Finding DetectIdleMembers(const GroupProgress& group);
std::optional<std::int32_t> IdleMembersOf(const GroupProgress& group);

// ---- A topic

// Finds a last stable offset that stands still below the high watermark.
Finding DetectTransactionHanging(const Cycle& cycle, const TopicMemory& topic,
                                 const Policy& policy);

// Finds a dead-letter topic that has received records in each of the last two windows.
Finding DetectDeadLetters(const Cycle& cycle, const TopicMemory& topic, const Policy& policy);

// ---- The cluster

// Runs the clock of each broker that is missing from an ISR, reassignments aside.
void TrackBrokers(RuleState& state, const Cycle& cycle);
Finding DetectUnderReplicated(const Cycle& cycle, const Policy& policy);
Finding DetectUnderMinIsr(const Cycle& cycle, const Policy& policy);
Finding DetectPartitionOffline(const Cycle& cycle, const Policy& policy);

// Finds that lagwatch itself cannot see the cluster, or a lasting part of it.
Finding DetectBlind(const Cycle& cycle, const Policy& policy);

// ---- For their texts

// "It is 41m behind.", or nothing if that is not known.
std::string SayAge(std::string_view subject, const std::optional<Age>& age);

// How many members would keep up at their present speed, with no cap. Known only while they are
// working flat out.
std::optional<std::int32_t> MembersToKeepUp(const GroupProgress& group, const TopicProgress& topic);

}  // namespace lagwatch
