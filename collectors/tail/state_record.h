// What a streams or share group writes to __consumer_offsets. Each record replaces one key's last.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/group.h"

namespace lagwatch {

// The topics that an assignment's key stands for. It is a subtopology's id, or a topic's.
using Sources = std::map<std::string, std::vector<Name>, std::less<>>;

struct StateRecord {
  enum class Key : std::uint8_t { kMember, kAssignment, kGroupEpoch, kAssignmentEpoch, kSources };

  GroupProtocol protocol = GroupProtocol::kUnknown;
  Key key = Key::kMember;
  bool deleted = false;
  Member member;  // kMember and kAssignment. Its assignment holds keys of `sources` as names.
  std::int32_t epoch = 0;             // Of the member, the group, the assignment or the topology.
  bool settled = true;                // kAssignment: it has no task to give up or to wait for.
  std::int32_t validated_epoch = -1;  // kGroupEpoch: of the last topology that Kafka accepted.
  Sources sources;
  bool has_patterns = false;  // kSources: some are patterns, which only the broker has resolved.

  // The reader sets these.
  Offset offset = 0;
  Time at;
};

// As the rules take it, if it tells them anything. Assignments still lack their topics' names.
std::optional<GroupRecord> ChangeOf(const StateRecord& record);

// Gives an assignment its topics' names. A key that `sources` lacks is dropped.
void NameSources(const Sources& sources, std::vector<TopicPartitions>& assignment);

}  // namespace lagwatch
