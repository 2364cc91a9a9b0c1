// How one group is getting on, in one cycle. This is what the group detectors read.
// Its pointers are into the snapshot and the rule state, and last for the evaluation.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rules/cycle.h"

namespace lagwatch {

struct PartitionProgress {
  PartitionId id = 0;
  CommitMemory* commit = nullptr;
  const PartitionMemory* log = nullptr;
  const Member* owner = nullptr;
  bool known = false;  // There is an end offset.
  bool leaderless = false;
  bool at_open_transaction = false;
  bool starved = false;      // Its owner is working through a backlog elsewhere.
  Offset oldest = 0;         // The oldest record that is unread and can still be read.
  std::int64_t backlog = 0;  // From there to the end.
  std::int64_t floor = 0;    // The part of that which waiting for a commit does not explain.
  Duration patience{};       // How long its commit may stand still.
  std::optional<Age> age;

  Duration stalled_for() const { return FromSeconds(commit->stalled_for); }
  bool stalling() const { return stalled_for() * 2 > patience; }
};

struct TopicProgress {
  const Topic* topic = nullptr;
  GroupTopicMemory* memory = nullptr;
  std::shared_ptr<const Policy> policy;
  std::vector<PartitionProgress> partitions;  // Ascending.
  bool fresh = false;                         // Some partition was observed in this cycle.
  bool complete = true;                       // Every partition's end offset is known.
  std::optional<Duration> commit_gap;
  std::int32_t members = 0;  // That own a part of it.
  std::int64_t backlog = 0;
  std::int64_t floor = 0;
  Duration delay{};  // The floor as time, where it is deepest.
  double input_rate = 0;
  std::optional<double> consume_rate;
  std::optional<Age> age;

  const Name& name() const { return topic->name; }
};

struct GroupProgress {
  const Cycle& cycle;
  const Group& group;
  GroupMemory& memory;
  std::shared_ptr<const Policy> policy;
  Duration observed{};  // What this cycle adds to the observation of its commits.
  Expect expect = Expect::kAuto;
  bool disturbed = false;  // It is rebalancing, or its members have just changed.
  bool moved = false;      // A commit moved in this cycle.
  std::optional<Duration> commit_gap;
  std::vector<TopicProgress> topics;  // By name.

  const Name& name() const { return group.name; }
  bool dormant() const { return !memory.life.alive && expect != Expect::kAlways; }
  // Somebody is at work, or should be assumed to be until the group counts as stopped.
  bool running() const { return !group.members.empty() || memory.life.self_assigned; }
  Duration max_commit_gap() const { return policy->max_commit_gap.value_or(cycle.Windows(15)); }
  Duration max_idle() const { return policy->max_idle.value_or(cycle.Windows(312)); }
};

// Advances the group's memory by this cycle's commits, and fills in `progress.topics`.
void TrackCommits(GroupProgress& progress);

// Learns the rhythm, runs the stall clocks and measures floors. Call it after TrackCommits.
void MeasureProgress(GroupProgress& progress);

// Advances what is known of whether the group runs. Call it between the two.
void TrackLife(GroupProgress& progress);

// Fills in the ages, and adds those that a look-up could sharpen to `queries`, up to `most`.
void MeasureAges(GroupProgress& progress, std::vector<AgeQuery>& queries, std::size_t most);

// "billing-2 on 10.2.0.14".
std::string Describe(const Member& member);

}  // namespace lagwatch
