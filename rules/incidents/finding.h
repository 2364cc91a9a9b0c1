// What one cycle showed of one group, or of the cluster, as the alerts need it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/alert.h"
#include "model/rule_options.h"
#include "rules/condition.h"

namespace lagwatch {

// A symptom, with its cause and its text.
struct Finding {
  AlertKind kind = AlertKind::kLagGrowing;
  std::optional<Name> topic;
  std::shared_ptr<const Policy> policy;
  Condition condition = Condition::kClear;
  Duration wait{};                   // Zero where a signal has done the timing.
  std::optional<Severity> severity;  // If not the catalogue's.
  bool worsening = false;            // Its severity is about to rise.
  bool easing = false;  // It may be the tail of another symptom, so it renames no other alert.
  bool milder = false;  // It is a lesser symptom of the same name, so it holds no graver alert.
  std::optional<Explanation> explanation;  // Always, for kSuspect and kBad.
  std::optional<Time> since;               // Its earliest sign, if that is known.
};

// A topic on which the group is not plainly well, whether or not a symptom shows there.
struct Aftermath {
  Name topic;
  bool late = false;        // It stands still or is well above its norm, or that is not known.
  Duration longest_wait{};  // Of the partitions that are owed a commit.
  std::optional<Explanation> explanation;  // With no cause. Absent if facts are missing.
};

struct Findings {
  std::optional<Name> group;
  Duration observed{};
  bool unproven = false;  // What its past suggests may not fire yet.
  // These matter only to an adopted alert.
  bool well = false;   // It is proven to keep up, or to have nothing to read.
  bool known = false;  // It has been watched for long enough that any symptom would show.
  std::optional<Time> joined_at;     // When the newest member joined, if that was seen.
  std::vector<Finding> findings;     // What is not here is clear.
  std::vector<Aftermath> aftermath;  // By topic. Needed only while an alert fires.
  // The group's policy, and by name those of its topics that can raise alerts.
  std::shared_ptr<const Policy> policy;
  std::vector<std::pair<Name, std::shared_ptr<const Policy>>> topics;
};

}  // namespace lagwatch
