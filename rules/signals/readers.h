// Tells a topic that a group has moved off from one whose readers are missing. Kafka keeps the
// commits of both, so only the way in which the readers went can tell.
#pragma once

#include "rules/signals/commits.h"

namespace lagwatch {

// Keeps each topic's `readers` and `abandoned` up to date.
void FollowReaders(const GroupView& view, const Moves& moves);

// Whether the member is known to have asked for the topic, or not to have. Absent if not known.
std::optional<bool> Subscribes(const MembershipState& membership, const std::string& member_id,
                               const Name& topic);

}  // namespace lagwatch
