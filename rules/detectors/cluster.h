// Symptoms of the brokers, and of lagwatch's own sight.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/condition.h"
#include "rules/cycle.h"

namespace lagwatch {

struct SickReplicas {
  Condition condition = Condition::kClear;
  Duration longest{};
  std::int64_t partitions = 0;
  std::vector<Name> topics;       // By name.
  std::vector<BrokerId> brokers;  // Those that should be serving, and are not. Ascending.
  bool last_replica = false;      // Somewhere a single copy takes writes.
};

SickReplicas DetectUnderReplicated(const Cycle& cycle, const RuleSettings& settings);
SickReplicas DetectUnderMinIsr(const Cycle& cycle, const RuleSettings& settings);
SickReplicas DetectOffline(const Cycle& cycle, const RuleSettings& settings);

struct Blindness {
  Condition condition = Condition::kClear;
  Duration wait{};
  bool wholly = false;
  const BlindSpot* spot = nullptr;  // If the collectors know why.
};

// Finds that lagwatch cannot see the cluster, or a lasting part of it.
Blindness DetectBlindness(const Cycle& cycle, const RuleSettings& settings);

}  // namespace lagwatch
