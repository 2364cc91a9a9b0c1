#include "journal/validation.h"

#include <algorithm>
#include <functional>

namespace lagwatch {
namespace {

void Require(bool holds, const char* fault) {
  if (!holds) throw JournalError(fault);
}

void RequireAscending(const auto& items, auto key) {
  Require(std::ranges::adjacent_find(items, std::greater_equal(), key) == items.end(),
          "a record is out of order");
}

void RequireByName(const auto& items) {
  RequireAscending(items, [](const auto& item) -> const Name& { return item.name; });
}

void RequireByPartition(const auto& items) {
  RequireAscending(items, [](const auto& item) { return item.partition; });
  Require(items.empty() || items.front().partition >= 0, "a partition's number is negative");
}

void ValidateAlerts(const std::vector<AlertMemory>& alerts) {
  for (const AlertMemory& memory : alerts) {
    Require(memory.alert.phase == AlertPhase::kPending || memory.alert.fired_at,
            "an alert has fired at no time");
  }
}

void ValidateState(const RuleState& state) {
  RequireByName(state.topics);
  RequireByName(state.groups);
  ValidateAlerts(state.alerts);
  for (const TopicMemory& topic : state.topics) {
    Require(topic.partitions.size() >= topic.layout.size(), "a topic lacks a partition");
    for (const PartitionMemory& partition : topic.partitions) {
      Require(!partition.held_at || !partition.ends.empty(), "a partition lacks its end");
    }
  }
  for (const GroupMemory& group : state.groups) {
    RequireByName(group.topics);
    ValidateAlerts(group.alerts);
    RequireAscending(group.membership.members,
                     [](const TrackedMember& one) -> const std::string& { return one.member.id; });
    for (const GroupTopicMemory& topic : group.topics) RequireByPartition(topic.commits);
  }
}

}  // namespace

void Validate(const Checkpoint& checkpoint) {
  const RecordedSettings& settings = checkpoint.settings;
  Require(settings.interval > Duration{} && settings.window > Duration{} &&
              settings.shard_index >= 0 && settings.shard_index < settings.shard_count,
          "its settings are impossible");
  ValidateState(checkpoint.state);
}

// Whatever a delta leaves out comes from a snapshot that has been checked already.
void Validate(const SnapshotDelta& delta) {
  RequireByName(delta.head.topics);
  RequireByName(delta.head.groups);
  RequireAscending(delta.gone_topics, std::identity());
  RequireAscending(delta.gone_groups, std::identity());
  for (const Group& group : delta.head.groups) {
    RequireByName(group.commits);
    for (const TopicCommits& topic : group.commits) RequireByPartition(topic.partitions);
  }
}

}  // namespace lagwatch
