// What the rules remember of a group's members and rebalances. Part of RuleState.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/group.h"
#include "model/timeline.h"

namespace lagwatch {

struct TrackedMember {
  Member member;  // With the last assignment that it was seen to have.
  Time joined_at;
  // Shared by a member and its replacements, so that one restarting process stands out from a
  // rollout that replaces everybody once.
  std::int64_t lineage = 0;
  bool replacement = false;
  bool left_statically = false;  // KIP-848: it said that it is away for a while.
  bool shadowed = false;         // A new member with its client id and host is listed beside it.

  bool operator==(const TrackedMember&) const = default;
};

struct Departure {
  Time at;
  Member member;
  std::int64_t lineage = 0;
  std::optional<Duration> silence;  // How long it had not committed, if records were waiting.
  std::optional<Duration> commit_gap;
  bool replaced = false;      // Somebody took its place soon after.
  bool same_process = false;  // With its client id and host.
  bool same_id = false;       // With its member id, which only a surviving KIP-848 process has.
  bool overlapped = false;    // While it was still listed, so it never said goodbye.
  bool fenced = false;        // With its instance id, and with no rebalance.
  bool announced = false;     // A static KIP-848 member that said it would be back.
  bool consumer_protocol = false;
  std::optional<Duration> stay;  // How long it had been a member, if it was seen to join.
  bool fruitless = false;        // Records waited for it throughout its stay, and still do.
  bool same_host = false;        // Whoever took its place is on its host.
  std::int32_t group_size = 0;   // With it, or 0 if that is not known.

  bool operator==(const Departure&) const = default;
};

struct MembershipState {
  MembershipHistory history;
  std::optional<Time> described_at;
  std::optional<Time> resumed_at;  // When it was seen again after a hole, while it was at work.
  GroupState state = GroupState::kUnknown;
  std::vector<TrackedMember> members;  // By id.
  std::int64_t lineages = 0;

  // The evidence of the last few windows. Oldest first.
  std::vector<Departure> departures;
  std::vector<Time> idle_generations;  // Among the same members, with nothing to show for it.
  std::vector<Time> coordinator_troubles;
  std::vector<Time> rebalanced_at;

  Duration rebalancing_for{};  // Since the present rebalance began or last made progress.
  Duration disagreeing_for{};  // Polling has listed other members than the offsets topic.
  bool changed = false;        // Members came or went since the last generation.
  bool resubscribed = false;   // KIP-848: a member changed its subscription since the last epoch.
  std::int64_t assigned = 0;   // Partitions handed out by the last generation.
  std::string assignor;
  std::optional<BrokerId> coordinator;
  std::int32_t coordinator_isr = 0;

  bool operator==(const MembershipState&) const = default;
};

}  // namespace lagwatch
