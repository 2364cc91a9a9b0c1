// Follows each group's members and rebalances, and says when and why they go wrong.
// docs/rebalances.md explains how the causes are told apart.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/membership_state.h"
#include "model/rule_options.h"
#include "model/snapshot.h"
#include "rules/finding.h"

namespace lagwatch {

// One group in one cycle.
struct RebalanceContext {
  const Snapshot& snapshot;
  const Group& group;
  const RuleOptions& options;
  const Policy& policy;
  // The time that this cycle adds to the observation of the group's membership: zero if its
  // description is not fresh, and after a gap or a restart.
  Duration observed{};
  bool records_waiting = false;        // It has real lag.
  bool suffering = false;              // Its commits stand still, or its lag rises.
  std::optional<Duration> commit_gap;  // Its learnt rhythm.
};

// Takes in what polling and the offsets topic tell, and counts nothing twice. Call it for every
// group in every cycle, before the detectors: it is nearly free when nothing changed.
void TrackMembership(MembershipState& state, const RebalanceContext& context);

// Finds a group that keeps rebalancing, and names the likely cause.
//
// Rebalances as such prove nothing: a rollout makes hundreds. What counts are unclean departures,
// replacements that are themselves replaced, and generations among the same members.
Finding DetectRebalanceLoop(const MembershipState& state, const RebalanceContext& context);

// Finds one rebalance that does not end.
Finding DetectRebalanceStuck(const MembershipState& state, const RebalanceContext& context);

struct GroupMembership {
  const Group* group = nullptr;
  const MembershipState* state = nullptr;
};

struct Storm {
  Finding finding;
  std::vector<Name> groups;  // Sorted. Those it explains, whose own loop alerts are withheld.
};

// Finds many groups that keep rebalancing together, with no cause of their own.
Storm DetectRebalanceStorm(std::span<const GroupMembership> groups, const Snapshot& snapshot,
                           const RuleOptions& options, const Policy& policy);

}  // namespace lagwatch
