#include "rules/detectors/members.h"

namespace lagwatch {
namespace {

// A shorter silence, or the length of a stay, can name the cause of a standstill. It is too little
// for an alert of its own: an autoscaler may stop a member in the middle of a pause.
bool WasSilentThroughout(const Departure& gone, const Cycle& cycle) {
  return gone.silence &&
         *gone.silence + cycle.Of(kLongestPollGap) >= gone.member.poll_timeout.value_or(Duration{});
}

}  // namespace

HungMembers DetectHungMembers(const GroupFacts& group, const RuleSettings& settings) {
  HungMembers hung = {.wait = group.cycle.WaitOf(settings)};
  if (group.group.members.empty()) return hung;
  for (const Departure& gone : group.membership().departures) {
    if (!gone.replaced && WasSilentThroughout(gone, group.cycle) &&
        ExitOf(gone, group.cycle) == Exit::kEvicted)
      hung.members.push_back(&gone);
  }
  if (!hung.members.empty()) hung.condition = Condition::kBad;
  return hung;
}

}  // namespace lagwatch
