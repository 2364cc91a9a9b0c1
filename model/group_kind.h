// How the kinds of group differ. The rules and the outputs ask this, and not the protocol.
#pragma once

#include "model/group.h"

namespace lagwatch {

struct GroupKind {
  // Members choose their own ids and take up their partitions one by one, with no barrier.
  bool has_epochs = false;
  // No request that librdkafka can send describes its members. Only the offsets topic does.
  bool only_logged = false;
  // Members share partitions, and acknowledge each record. It has no owners and no commits: a
  // Commit holds its start offset plus the records that are complete after that.
  bool shares = false;
};

constexpr GroupKind KindOf(GroupProtocol protocol) {
  const bool shares = protocol == GroupProtocol::kShare;
  const bool only_logged = shares || protocol == GroupProtocol::kStreams;
  return {.has_epochs = only_logged || protocol == GroupProtocol::kConsumer,
          .only_logged = only_logged,
          .shares = shares};
}

inline GroupKind KindOf(const Group& group) { return KindOf(group.protocol); }

// It may have members, and lagwatch cannot read the log that tells of them.
inline bool HidesMembers(const Group& group) {
  return KindOf(group).only_logged && group.described_at && group.state == GroupState::kUnknown;
}

inline bool KnowsMembers(const Group& group) { return group.described_at && !HidesMembers(group); }

// Only its commits show whether it is at work.
inline bool ShowsOnlyCommits(const Group& group) {
  return group.protocol == GroupProtocol::kSimple || HidesMembers(group);
}

}  // namespace lagwatch
