// An alert as every output shows it. Its texts quote names from Kafka, so they are untrusted too.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/alert_catalogue.h"
#include "model/name.h"
#include "model/time.h"
#include "model/topic.h"

namespace lagwatch {

using Labels = std::map<std::string, std::string>;

// Journals store this by number: add values at the end.
enum class AlertPhase : std::uint8_t { kPending, kFiring, kResolved };

std::string_view ToString(AlertPhase phase);

// What may change while an incident lasts. It goes into annotations, never into labels.
struct Explanation {
  std::string cause;                    // One of the alert's fixed causes, or "unknown".
  std::string summary;                  // One line: who, and what is wrong.
  std::string evidence;                 // The figures behind it, in sentences.
  std::string advice;                   // What to do next.
  std::vector<PartitionId> partitions;  // Of the alert's topic, if it has one. Ascending.

  bool operator==(const Explanation&) const = default;
};

struct Alert {
  AlertKind kind = AlertKind::kLagGrowing;
  Severity severity = Severity::kWarning;
  std::optional<Name> group;
  std::optional<Name> topic;
  // The whole identity, `alertname` and the user's own included, as valid UTF-8. It is fixed when
  // the alert fires, so that a reload cannot turn one incident into two.
  Labels labels;
  Explanation explanation;

  AlertPhase phase = AlertPhase::kPending;
  Time pending_since;
  std::optional<Time> fired_at;
  std::optional<Time> resolved_at;
  // The causes that it has been given since it fired, in order. The last is `explanation.cause`.
  std::vector<std::string> causes;
  // It fired before lagwatch was long away, or in another process, and has not been seen to hold
  // since. It is shown, but is not pushed: if it has ended in Alertmanager, that would notify anew.
  bool unconfirmed = false;
  // It is resolved here only because its group is no longer watched. Another process may take it
  // up.
  bool released = false;
  std::optional<Time> onset;  // The earliest sign of the trouble, as known when it fired.

  // Only a report's copy has the rest.
  std::string incident;  // The id of its record, once it has fired.
  Labels annotations;    // The user's own.
  // A graver alert that is firing says the same. It goes on firing, or Alertmanager would send a
  // resolve.
  bool outranked = false;

  bool operator==(const Alert&) const = default;
};

inline Scope ScopeOf(const Alert& alert) {
  return alert.group ? Scope::kGroup : SpecOf(alert.kind).scope;
}

// The `description` annotation: the evidence, then the advice.
std::string DescriptionOf(const Alert& alert);

}  // namespace lagwatch
