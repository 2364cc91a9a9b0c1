// Dates a wait that began before all that is known, by the age of the oldest unread record.
//
// An old record may also be one of a backlog that is being read. So its age counts only once the
// group has been watched for long enough to show that it is not.
#pragma once

#include "rules/facts.h"

namespace lagwatch {

void FollowUnseenWaits(const GroupFacts& group, GroupMemory& memory);

}  // namespace lagwatch
