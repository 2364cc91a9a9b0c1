// Follows each group's members and rebalances, and says when and why they go wrong.
// docs/rebalances.md explains how the causes are told apart.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rules/finding.h"
#include "rules/progress.h"

namespace lagwatch {

// Takes in what polling and the offsets topic tell, and counts nothing twice. Call it for every
// group in every cycle, after its commits are measured.
void TrackMembership(GroupProgress& group);

// How far back rebalances are counted.
Duration HorizonOf(const Cycle& cycle, const MembershipState& state);

// The likely reason why a member left: "poll_timeout", "session_timeout",
// "duplicate_instance_id", or "member_restarts" if it seems to have said goodbye.
std::string_view CauseOf(const Departure& departure, const Cycle& cycle);

// Finds a group that keeps rebalancing, and names the likely cause.
//
// Rebalances as such prove nothing: a rollout makes hundreds. What counts are evictions,
// replacements that are themselves replaced, and generations among the same members.
Finding DetectRebalanceLoop(const GroupProgress& group);

// Whether a cooperative group is between its two rounds: Stable, with partitions that were given
// up and not yet handed out.
bool IsHalfDone(const GroupProgress& group);

// Finds one rebalance that does not end.
Finding DetectRebalanceStuck(const GroupProgress& group);

// One group's part in a possible storm.
struct StormWitness {
  Name name;
  std::optional<BrokerId> coordinator;
  bool looping = false;    // Its loop has no cause inside the group, and is at least suspect.
  bool confirmed = false;  // That loop would fire.
};

StormWitness WitnessOf(const Group& group, const Finding& loop);

struct Storm {
  Finding finding;
  std::vector<Name> groups;  // Sorted. Those it explains, whose own loop alerts are withheld.
};

// Finds many groups that keep rebalancing together, with no cause of their own.
// `groups` are those that have members, by name.
Storm DetectRebalanceStorm(std::span<const StormWitness> groups, const Policy& policy);

}  // namespace lagwatch
