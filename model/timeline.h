// What happened to a group's membership, as the API and the metrics show it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/group.h"
#include "model/shared.h"
#include "model/time.h"

namespace lagwatch {

struct TimelineEvent {
  // Journals store this by number: add values at the end.
  enum class Kind : std::uint8_t { kJoined, kLeft, kGeneration, kState, kAssigned };

  Kind kind = Kind::kState;
  Time at;
  // kJoined, kLeft and kAssigned: who.
  std::string member_id;
  std::string client_id;
  std::string host;
  std::string reason;                       // kLeft and kGeneration: the likely cause.
  std::vector<TopicPartitions> partitions;  // kAssigned: those it took. kLeft: those it had.
  std::optional<std::int32_t> generation;   // kGeneration, if the tail gave it.
  std::optional<Duration> took_at_least;    // kGeneration: bounds on the rebalance's length.
  std::optional<Duration> took_at_most;
  GroupState state = GroupState::kUnknown;  // kState: the new one.
  std::optional<std::string> instance_id;   // Of a static member.

  bool operator==(const TimelineEvent&) const = default;
};

std::string_view ToString(TimelineEvent::Kind kind);

// Whom the event is about.
Member MemberOf(const TimelineEvent& event);

// All of a group's members were replaced, one soon after another.
struct Rollout {
  Time from;  // When the first and the last of the new ones joined.
  Time to;
  std::int32_t members = 0;

  bool operator==(const Rollout&) const = default;
};

// Counted since lagwatch first saw the group.
struct MembershipHistory {
  std::int64_t state_transitions = 0;
  std::int64_t rebalances = 0;
  Duration rebalancing{};
  std::int64_t departures = 0;
  std::optional<std::int32_t> generation;
  SharedArray<TimelineEvent> timeline;  // Bounded. Oldest first.
  std::int64_t dropped_events = 0;      // From the timeline's start, to keep it within its bound.

  bool operator==(const MembershipHistory&) const = default;
};

}  // namespace lagwatch
