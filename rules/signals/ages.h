// The age of the oldest unread record: from the history of end offsets where that is sharp enough,
// else from a look-up, else as a lower bound.
#pragma once

#include <cstddef>
#include <vector>

#include "rules/facts.h"
#include "rules/signals/view.h"

namespace lagwatch {

// Keeps the snapshot's answers to the look-ups that the topic's partitions asked for.
void TakeAges(const Cycle& cycle, const TopicView& topic);

struct AgeEstimate {
  Age age;
  Duration likely{};  // A best guess, where `age` is only a bound.
  bool ask = false;   // A look-up would sharpen it.
};

AgeEstimate EstimateAge(const Cycle& cycle, const GroupTopicMemory& memory, PartitionId partition,
                        const PartitionMemory& log, Offset oldest);

// Adds the look-ups that the facts want to `queries`, up to `most`.
void AskAges(const Cycle& cycle, const TopicFacts& topic, GroupTopicMemory& memory,
             std::vector<AgeQuery>& queries, std::size_t most);

}  // namespace lagwatch
