// Keeps the series of a group's lag on a topic, within a memory budget, and reads it.
#pragma once

#include <cstddef>
#include <optional>

#include "rules/facts.h"

namespace lagwatch {

// How many samples the budget allows each group and topic.
std::size_t MostSamples(const RuleState& state, const RuleOptions& options);

// Adds this cycle's facts to the series.
void FollowTrend(const GroupFacts& group, const TopicFacts& topic, std::size_t most_samples,
                 GroupTopicMemory& memory);

// The least floor and the least delay of the samples that ended in (from, to].
struct Low {
  std::int64_t floor = 0;
  Duration delay{};
};
std::optional<Low> LowIn(const GroupTopicMemory& memory, Time from, Time to);

// The greatest backlog of the samples that ended after `from`.
std::int64_t HighSince(const GroupTopicMemory& memory, Time from);

// Records a second that the group has read, over a window or three commit gaps.
std::optional<double> ConsumeRateOf(const Cycle& cycle, const GroupTopicMemory& memory,
                                    Duration gap);

// Bounds a list of gaps, oldest first. The newest stays, however short.
void KeepLongestGaps(std::vector<Gap>& gaps);

}  // namespace lagwatch
