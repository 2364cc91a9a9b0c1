// What the rules remember of a group's members and rebalances. Part of RuleState.
#pragma once

#include "model/timeline.h"

namespace lagwatch {

struct MembershipState {
  MembershipHistory history;

  bool operator==(const MembershipState&) const = default;
};

}  // namespace lagwatch
