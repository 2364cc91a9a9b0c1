// Why a dead-letter topic fills, or replicas are out of sync.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "rules/causes/cause.h"
#include "rules/detectors/cluster.h"
#include "rules/detectors/topics.h"

namespace lagwatch {

// Who reads each topic. It looks through the groups once, when it is first asked.
class TopicReaders {
 public:
  explicit TopicReaders(const RuleState& state) : state_(state) {}

  // The groups that are alive and have not moved off the topic, by name.
  const std::vector<Name>& Of(const Name& topic);

 private:
  const RuleState& state_;
  std::optional<std::map<Name, std::vector<Name>>> readers_;
};

struct DeadLettersCause {
  Cause cause = Cause::kDeadLetters;
  const TopicMemory* source = nullptr;  // The topic that it is named after.
  std::int64_t source_records = 0;      // What that received in the same time.
  std::vector<Name> readers;            // The groups that read it, by name.
};

DeadLettersCause CauseOf(const Cycle& cycle, const TopicMemory& topic, const DeadLetters& letters,
                         TopicReaders& readers);

struct UnderReplicatedCause {
  Cause cause = Cause::kUnknown;
  std::vector<BrokerId> down;  // Not in the cluster.
};

UnderReplicatedCause CauseOfUnderReplicated(const Cycle& cycle, const SickReplicas& sick);

}  // namespace lagwatch
