// A group's rules: each runs a detector, then its cause and its text.
#pragma once

#include <optional>

#include "rules/detectors/members.h"
#include "rules/facts.h"
#include "rules/incidents/finding.h"

namespace lagwatch {

struct GroupFindings {
  std::optional<Findings> findings;     // Absent if too little is known to judge.
  std::optional<StormWitness> witness;  // If it is running.
};

GroupFindings Examine(const GroupFacts& group);

// Leaves the group's loop to the storm's alert. Any harm that it does still alerts for itself.
void YieldToStorm(Findings& findings, std::vector<AlertMemory>& alerts);

}  // namespace lagwatch
