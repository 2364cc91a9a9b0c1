// The record of one incident: alerts about one subject that overlap in time, and what lagwatch saw
// from the onset to the end. Its lists are bounded, and count what they leave out. Its texts quote
// names from Kafka, so they are untrusted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"

namespace lagwatch {

struct IncidentAlert {
  AlertKind kind = AlertKind::kLagGrowing;
  Severity severity = Severity::kWarning;
  std::optional<Name> topic;
  Labels labels;
  Time fired_at;
  std::optional<Time> resolved_at;

  bool operator==(const IncidentAlert&) const = default;
};

// A cause, with the text that an alert had when it was first given.
struct IncidentCause {
  Time at;
  AlertKind kind = AlertKind::kLagGrowing;
  std::optional<Name> topic;
  Explanation explanation;

  bool operator==(const IncidentCause&) const = default;
};

// A partition as it was when an alert first named it, or it first stood still.
struct IncidentPartition {
  Name topic;
  PartitionId partition = 0;
  Time at;
  std::optional<Offset> committed;
  std::optional<Offset> end;
  std::string owner;  // Empty for nobody.

  bool operator==(const IncidentPartition&) const = default;
};

// The group on the incident's topics.
struct IncidentSample {
  Time at;
  std::int64_t lag = 0;
  Duration delay{};

  bool operator==(const IncidentSample&) const = default;
};

struct RecordCounts {
  std::int64_t lost = 0;
  std::int64_t skipped = 0;
  std::int64_t rewound = 0;
  std::int64_t discarded = 0;

  bool operator==(const RecordCounts&) const = default;
};

// Stored by number: add values at the end.
enum class Ending : std::uint8_t {
  kOpen,
  kResolved,
  kUnseen,    // It ended while lagwatch was away, some time after `seen_at`.
  kReleased,  // Its group went to another process.
};

std::string_view ToString(Ending ending);

struct Incident {
  std::string id;
  std::string cluster_name;
  std::optional<Name> group;
  GroupProtocol protocol = GroupProtocol::kUnknown;  // The group's.
  std::vector<Name> topics;                          // Sorted.
  Time onset;    // When the trouble began, as far as that is known.
  Time seen_at;  // When it was last seen to hold, or seen to end.
  Ending ending = Ending::kOpen;

  std::vector<IncidentAlert> alerts;  // In the order in which they fired. Never empty.
  std::int64_t omitted_alerts = 0;
  std::vector<IncidentCause> causes;  // Oldest first. Never empty.
  std::int64_t omitted_causes = 0;
  std::vector<IncidentPartition> partitions;
  bool more_partitions = false;
  std::vector<Member> members;  // When the first alert fired.
  std::int64_t omitted_members = 0;

  std::vector<TimelineEvent> events;  // Joins, departures and rebalances: the first and the last.
  std::int64_t omitted_events = 0;
  bool lacks_first_events = false;  // The group's timeline had dropped them before the alert.
  std::int64_t rebalances = 0;      // Since the onset. A lower bound if it lacks those events.
  std::vector<Rollout> rollouts;
  RecordCounts records;

  std::optional<std::int64_t> peak_lag;
  std::optional<Duration> peak_delay;
  std::vector<IncidentSample> samples;  // From a little before the onset.
  std::vector<Gap> gaps;                // In which lagwatch did not run, or could not see.

  Time alerted_at() const { return alerts.front().fired_at; }
  std::optional<Time> ended_at() const {
    return ending == Ending::kOpen ? std::nullopt : std::optional(seen_at);
  }
  bool operator==(const Incident&) const = default;
};

// The first of its gravest alerts, and that alert's last cause. They name the incident.
const IncidentAlert& LeadingAlertOf(const Incident& incident);
const IncidentCause& LeadingCauseOf(const Incident& incident);

// Without what only the incident's own page shows.
Incident HeadOf(const Incident& incident);

// An id is the second of the first alert, and a digest of the subject: 20260131T030405Z-1a2b3c4d5e.
// So any process that has seen the same incident can find it by another's id.
struct IncidentId {
  Time alerted_at;
  std::string subject;
};

// Alerts with one subject share an incident. A group's are all about the group, but for those of
// severity info, which may fire for ever and would join all its incidents into one.
std::string SubjectOf(const Alert& alert);
std::string ToString(const IncidentId& id);
std::optional<IncidentId> ParseIncidentId(std::string_view text);

}  // namespace lagwatch
