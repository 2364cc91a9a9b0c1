#include "collectors/tail/state_record.h"

#include "collectors/tail/fields.h"

namespace lagwatch {

std::optional<GroupRecord> ChangeOf(const StateRecord& record) {
  using enum GroupRecord::Kind;
  using Key = StateRecord::Key;
  GroupRecord change = {.at = record.at, .generation = record.epoch};
  if (record.key == Key::kGroupEpoch) {
    change.kind = record.deleted ? kDeleted : kEpoch;
    return change;
  }
  if (record.key == Key::kMember) {
    change.kind = record.deleted ? kMemberRemoved : kMemberUpdated;
  } else if (record.key == Key::kAssignment && !record.deleted) {
    change.kind = kMemberAssigned;
  } else {
    return std::nullopt;
  }
  change.members = {record.member};
  return change;
}

void NameSources(const Sources& sources, std::vector<TopicPartitions>& assignment) {
  std::vector<TopicPartitions> named;
  for (const auto& [key, partitions] : assignment) {
    const auto found = sources.find(key.view());
    if (found == sources.end()) continue;
    for (const Name& topic : found->second)
      named.push_back({.name = topic, .partitions = partitions});
  }
  Normalize(named);
  assignment = std::move(named);
}

}  // namespace lagwatch
