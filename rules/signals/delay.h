// Learns how late a group usually is on a topic, and how it ran before it fell behind.
#pragma once

#include "rules/facts.h"
#include "rules/signals/view.h"

namespace lagwatch {

// Lowers the age at which the topic's records have always been committed, by a commit up to `to`.
void LearnLeastDelay(const GroupView& view, const TopicView& topic, const PartitionView& partition,
                     Offset to);

// How long the topic's records may be meant to wait: by its name, or as they always have.
Duration DesignedDelayOf(const GroupView& view, const TopicView& topic);

// Whether that is known to be by design, and is not a backlog that was there at first sight.
bool IsLateByDesign(const Cycle& cycle, const TopicView& topic);

// Takes in the delay that this cycle's facts show.
void FollowDelay(const GroupFacts& group, const TopicFacts& topic, GroupTopicMemory& memory);

}  // namespace lagwatch
