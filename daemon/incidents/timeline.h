// An incident's record as one list of what happened, in sentences, for the page and the
// post-mortem.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/incident.h"

namespace lagwatch {

struct Moment {
  Time at;
  // onset, fired, cause, resolved, joined, left, rebalance, rollout, gap, omitted or end.
  std::string_view kind;
  std::string text;  // It quotes names from Kafka, so it is untrusted.
};

// Oldest first.
std::vector<Moment> TimelineOf(const Incident& incident);

}  // namespace lagwatch
