// Decides how much of a group's past is worth its cost. It raises no alert, and does no I/O.
#pragma once

#include <span>
#include <vector>

#include "model/past.h"

namespace lagwatch {

// In the order of their claim on the budget.
enum class PastNeed : std::uint8_t {
  kNothing,      // It has no member, and wrote nothing within the look-back.
  kLastCommits,  // It has kept up, with the same members, and commits often.
  kEnds,         // Nothing is plainly wrong, but its pauses may be its own or its producers'.
  kAll,          // Records wait, or its members keep changing.
};

struct TriageTimes {
  Time from;  // Where the look-back begins.
  Time now;
  Duration window{};
};

// The watched topics that the group reads, or has read in its past. Here and below, `group` and
// `topics` are of one snapshot.
std::vector<const Topic*> TopicsAtWork(const Group& group, std::span<const Topic> topics,
                                       const GroupPast& past);

PastNeed NeedOf(const Group& group, std::span<const Topic> topics, const GroupPast& past,
                const TriageTimes& times);

// Makes a past that needs only its last commits one that has only those.
void KeepLastCommits(std::size_t count, GroupPast& past);

// The times, oldest first, at which to ask for end offsets. They are closest near the present.
std::vector<Time> TimesToAsk(Time from, Time now, Duration window);

}  // namespace lagwatch
