// The rules about topics, brokers and lagwatch's own sight: each runs a detector, then its cause
// and its text.
#pragma once

#include <vector>

#include "rules/cycle.h"
#include "rules/detectors/members.h"
#include "rules/incidents/finding.h"

namespace lagwatch {

struct ClusterFindings {
  Findings findings;
  // Each dead-letter topic that takes a large share of a topic which only one group reads.
  struct Diversion {
    Name topic;
    Name group;
  };
  std::vector<Diversion> diversions;
};

ClusterFindings ExamineCluster(const Cycle& cycle, const Storm& storm);

}  // namespace lagwatch
