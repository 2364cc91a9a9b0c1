// Finds the groups that a deploy left behind, because each pod makes up a group name of its own.
#pragma once

#include <string_view>
#include <vector>

#include "rules/cycle.h"

namespace lagwatch {

// A name without the parts at its end that look generated: "cache-sync" of
// "cache-sync-7d9f8b6c5-x2k4p".
std::string_view StemOf(std::string_view name);

// Marks a one-member group as superseded if one with the same stem and topics was born as it died.
void FollowSuccessors(const Cycle& cycle, std::vector<GroupMemory>& groups);

// Whether it was one pod's group, and that pod has gone.
bool MayHaveSuccessor(const GroupMemory& group);

}  // namespace lagwatch
