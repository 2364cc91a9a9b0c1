// Symptoms of records or commits that are lost, about to be, passed over or read again.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/condition.h"
#include "rules/facts.h"

namespace lagwatch {

struct RetentionRisk {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::optional<Duration> left;  // Absent if the group is not losing ground to retention.
  PartitionId partition = 0;     // Where it is least.
};

// Finds unread records that retention is about to delete.
RetentionRisk DetectRetentionRisk(const GroupFacts& group, const TopicFacts& topic,
                                  const RuleSettings& settings);

struct Expiry {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::optional<Time> at;  // When Kafka will delete the commits, if that is known.
};

// Finds a group that is expected back, and whose commits Kafka will soon delete.
Expiry DetectExpiry(const GroupFacts& group, const RuleSettings& settings);

struct AffectedRecords {
  Condition condition = Condition::kClear;
  Duration wait{};
  std::int64_t records = 0;
  std::vector<PartitionId> partitions;  // Ascending.
};

struct Discards {
  Condition condition = Condition::kClear;
  Duration wait{};
  bool many = false;  // They are a large share of its recent records.
  double share = 0;
  double rejected = 0;  // Of its recent records, less what may be transaction markers.
  double exhausted = 0;
};

// Finds a share group that archives a large share of its records unprocessed.
Discards DetectDiscards(const GroupFacts& group, const TopicFacts& topic,
                        const RuleSettings& settings);

// Finds a record that has just reached the delivery limit. Unlike a rejection, nobody chose that.
Discards DetectExhaustion(const GroupFacts& group, const TopicFacts& topic,
                          const RuleSettings& settings);

// These report what the signals saw happen.
AffectedRecords DetectLoss(const TopicFacts& topic, const RuleSettings& settings);
AffectedRecords DetectSkip(const TopicFacts& topic, const RuleSettings& settings);
AffectedRecords DetectRewind(const TopicFacts& topic, const RuleSettings& settings);

}  // namespace lagwatch
