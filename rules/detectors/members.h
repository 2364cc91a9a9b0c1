// Symptoms among a group's members. docs/rebalances.md explains what counts, and why.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rules/condition.h"
#include "rules/facts.h"
#include "rules/signals/departures.h"

namespace lagwatch {

struct Loop {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::vector<Time> times;                 // Of its events, oldest first. Empty if there is none.
  std::vector<const Departure*> failures;  // Empty for generations among the same members.
  // A partition that stands still in it, if one does.
  const TopicFacts* topic = nullptr;
  const PartitionFacts* partition = nullptr;
  bool harmful = false;    // That has lasted, or the group is late.
  bool worsening = false;  // It is not harmful yet, and is about to be.
};

// Finds a group that keeps rebalancing. Rebalances as such prove nothing: a rollout makes hundreds.
// What counts are evictions, members that fail soon after they join, and generations among the
// same members.
Loop DetectLoop(const GroupFacts& group, const RuleSettings& settings);

// Finds one rebalance that does not end.
Condition DetectEndlessRebalance(const GroupFacts& group, const RuleSettings& settings);

struct HungMembers {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::vector<const Departure*> members;  // Oldest first.
};

// Finds members that were evicted for their poll interval, while the rest of the group goes on.
HungMembers DetectHungMembers(const GroupFacts& group, const RuleSettings& settings);

struct IdleMembers {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::optional<std::int32_t> count;  // Known only while the group is stable.
};

// Finds more members than there are partitions.
IdleMembers DetectIdleMembers(const GroupFacts& group, const RuleSettings& settings);

// One running group's part in a possible storm.
struct StormWitness {
  Name name;
  std::optional<BrokerId> coordinator;
  bool looping = false;    // Its members keep losing their sessions.
  bool confirmed = false;  // Often enough for an alert of its own.
};

struct Storm {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::vector<Name> groups;       // Sorted. Those that it takes in.
  std::vector<BrokerId> brokers;  // Their coordinators, ascending.
  std::size_t running = 0;        // Groups in all.
  std::size_t coordinators = 0;   // Of all those.
};

// Finds many groups that keep losing their sessions together. `groups` are sorted by name.
Storm DetectStorm(std::span<const StormWitness> groups, const RuleSettings& settings);

}  // namespace lagwatch
