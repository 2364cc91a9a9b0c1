// Symptoms of a topic, whoever reads it.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/condition.h"
#include "rules/cycle.h"

namespace lagwatch {

struct OpenTransaction {
  Condition condition = Condition::kClear;
  std::vector<PartitionId> partitions;  // Ascending.
  const PartitionMemory* worst = nullptr;
};

// Finds a last stable offset that stands still below the high watermark.
OpenTransaction DetectOpenTransaction(const Cycle& cycle, const TopicMemory& topic,
                                      const RuleSettings& settings);

struct DeadLetters {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::int64_t records = 0;  // In the last two windows.
};

// Finds a dead-letter topic that has received records in each of the last two windows.
DeadLetters DetectDeadLetters(const Cycle& cycle, const TopicMemory& topic,
                              const RuleSettings& settings);

// Finds a topic with steady input that has had none for far longer than it has ever paused.
Condition DetectSilence(const Cycle& cycle, const TopicMemory& topic, const RuleSettings& settings);

}  // namespace lagwatch
