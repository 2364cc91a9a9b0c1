#include "rules/detectors/members.h"

namespace lagwatch {

HungMembers DetectHungMembers(const GroupFacts& group, const RuleSettings& settings) {
  HungMembers hung = {.wait = group.cycle.WaitOf(settings)};
  if (group.group.members.empty()) return hung;
  for (const Departure& gone : group.membership().departures) {
    // The length of a stay can name the cause of a standstill, and is too little for an alert.
    if (!gone.replaced && gone.silence && ExitOf(gone, group.cycle) == Exit::kEvicted)
      hung.members.push_back(&gone);
  }
  if (!hung.members.empty()) hung.condition = Condition::kBad;
  return hung;
}

}  // namespace lagwatch
