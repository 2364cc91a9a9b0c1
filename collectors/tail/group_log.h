// A streams or share group's members and state, from its records in __consumer_offsets. It does no
// I/O.
//
// A stable group writes none of them, so they are known only once its partition has been replayed,
// and stay known for as long as the tail follows on from there with no gap.
#pragma once

#include <map>

#include "collectors/members.h"
#include "collectors/tail/state_record.h"
#include "collectors/tail/trust.h"

namespace lagwatch {

// The last record of each key.
using GroupKeys = std::map<std::pair<StateRecord::Key, std::string>, StateRecord>;

// For records that come in log order, with no gap.
void ApplyInOrder(StateRecord record, GroupKeys& keys);

class GroupLog {
 public:
  // Call it before the others. What is known of another partition is forgotten.
  void Place(PartitionId partition);
  std::optional<PartitionId> partition() const { return partition_; }

  // ---- In each poll, in this order.
  // `keys` are as they stood at `until`.
  void TakeReplay(GroupKeys keys, Offset until);
  void Hear(std::vector<StateRecord> records);
  // Returns what has changed since the previous poll, if all of that is known.
  std::optional<std::vector<GroupRecord>> Follow(std::optional<Coverage> coverage);

  bool current() const { return current_; }
  bool needs_replay() const { return !read_until_ || gap_; }
  // Where a replay starts, and from what.
  Offset read_until() const { return read_until_.value_or(0); }
  const GroupKeys& keys() const { return keys_; }

  // Absent if no record says that the group exists.
  std::optional<GroupProtocol> protocol() const;
  bool deleted() const { return deleted_; }
  const Sources& sources() const;
  // True once after each change.
  bool TakeChanged() { return std::exchange(changed_, false); }
  Description Describe() const;

 private:
  const StateRecord* Find(StateRecord::Key key, const std::string& member = "") const;
  std::vector<Name> TopicsOfTopology() const;
  GroupState StateOf(const std::vector<Member>& members) const;

  std::optional<PartitionId> partition_;
  GroupKeys keys_;  // With tombstones, while a replay may yet bring older records.
  std::optional<Offset> read_until_;  // No record before this is missing.
  std::vector<GroupRecord> changes_;
  bool continuous_ = false;  // `changes_` are all since the previous poll.
  bool current_ = false;
  bool gap_ = false;
  bool changed_ = false;
  bool deleted_ = false;
};

}  // namespace lagwatch
