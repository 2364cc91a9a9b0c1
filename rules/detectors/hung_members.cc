#include "rules/detectors/members.h"

namespace lagwatch {

HungMembers DetectHungMembers(const GroupFacts& group, const RuleSettings& settings) {
  HungMembers hung = {.wait = group.cycle.WaitOf(settings)};
  if (group.group.members.empty()) return hung;
  for (const Departure& gone : group.membership().departures) {
    if (!gone.replaced && ExitOf(gone, group.cycle) == Exit::kEvicted)
      hung.members.push_back(&gone);
  }
  if (!hung.members.empty()) hung.condition = Condition::kBad;
  return hung;
}

}  // namespace lagwatch
