// One group's part of a snapshot, joined with its memory and its topics' logs. Signals read the
// snapshot through it, and each writes its own piece of the memory. It lasts for one cycle.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "rules/cycle.h"

namespace lagwatch {

struct PartitionView {
  const Commit* commit = nullptr;  // Null if there is none.
  const Member* owner = nullptr;   // One of GroupMemory::owners, or null.
  const PartitionOffsets* offsets = nullptr;
  const PartitionMemory* log = nullptr;
  CommitMemory* memory = nullptr;
};

struct TopicView {
  const Topic* topic = nullptr;
  GroupTopicMemory* memory = nullptr;
  std::shared_ptr<const Policy> policy;
  std::vector<PartitionView> partitions;  // Ascending. Those whose end was ever known.
  bool complete = true;                   // The end of each is known now.
  std::int32_t members = 0;               // That own a part of it.
};

struct GroupView {
  const Cycle& cycle;
  const Group& group;
  GroupMemory& memory;
  std::shared_ptr<const Policy> policy;
  bool new_commits = false;       // The commits are a new reading.
  Duration observed{};            // What that adds to the time for which they were observed.
  bool disturbed = false;         // It is rebalancing, or just has.
  bool owners_hidden = false;     // An assignment is unreadable, so "no owner" may be that member.
  std::vector<TopicView> topics;  // By name.
};

// Gives each of the group's topics and partitions a memory, and forgets those that are gone.
// A group with members has every partition of its topics. One without has those it committed.
GroupView ViewOf(const Cycle& cycle, const Group& group, GroupMemory& memory);

// The first offset that may hold a record which the group has not read, and can still read.
inline Offset OldestUnread(const CommitMemory& commit) {
  return std::max(commit.past_end ? commit.highest : commit.offset + commit.markers,
                  commit.lost_up_to);
}

// Whether an open transaction keeps a read_committed consumer where this commit is.
inline bool IsAtOpenTransaction(const CommitMemory& commit, const PartitionMemory& log) {
  return log.held_at && commit.offset <= *log.held_at &&
         OldestUnread(commit) + kMostMarkers >= *log.held_at;
}

// An index for tallies by owner, below `owners.size() + 1`. Nobody comes last.
inline std::size_t IndexOf(const Member* owner, const SharedArray<Member>& owners) {
  return owner == nullptr ? owners.size() : static_cast<std::size_t>(owner - owners.begin());
}

// Whether the member has that partition.
inline bool Owns(const Member& member, const Name& topic, PartitionId partition) {
  const TopicPartitions* owned = FindNamed(member.assignment, topic.view());
  return owned != nullptr && std::ranges::binary_search(owned->partitions, partition);
}

}  // namespace lagwatch
