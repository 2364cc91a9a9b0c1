// Reads one partition of the offsets topic backwards, a slice at a time, so that whatever the
// budget cuts off is the oldest.
#pragma once

#include <map>

#include "collectors/look_back/past_builder.h"

namespace lagwatch {

class PartitionRead {
 public:
  struct Limits {
    Duration step{};             // As PastBuilder takes it.
    Duration clock_tolerance{};  // Between the coordinator's clock and lagwatch's.
  };

  // `offsets` are the partition's, from a recent poll. Their end must be known.
  PartitionRead(PastSource& source, PartitionId partition, const PartitionOffsets& offsets,
                std::span<const Group* const> groups, Limits limits);

  // Reads back to `first`, for as long as it has read fewer bytes than `most`. Returns whether it
  // got there. This and CatchUp throw as the source does, and if the two clocks disagree.
  bool ReadBackTo(const PastEnd& first, std::int64_t most);
  // Reads what has been written meanwhile.
  void CatchUp();
  void TakeProgress(const Name& group, std::vector<TopicPast> topics) {
    groups_.at(group.view()).builder.TakeProgress(std::move(topics));
  }

  // Older records of this group are passed over from now on.
  void Close(const Name& group);

  const GroupPast& PastOf(const Name& group) const {
    return groups_.at(group.view()).builder.past();
  }
  // Since when all of its records have been read.
  Time FromOf(const Name& group) const {
    return groups_.at(group.view()).closed_at.value_or(from_);
  }
  GroupPast Take(const Name& group);
  std::int64_t bytes() const { return bytes_; }

 private:
  struct Entry {
    PastBuilder builder;
    std::optional<Time> closed_at;
  };

  void ReadSlice(Offset from, std::optional<Offset> to, PastBuilder::Side side, Time oldest);
  Entry* Find(std::string_view group);

  PastSource& source_;
  const PartitionId partition_;
  const Reading end_;
  const Offset start_;
  const Duration clock_tolerance_;
  std::map<std::string_view, Entry> groups_;
  decltype(groups_)::iterator last_ = groups_.end();

  Offset low_;                  // All from here to `high_` has been read.
  std::optional<Offset> high_;  // Absent until the first slice has.
  Offset reached_ = 0;          // The first record of the last ReadBackTo that got there.
  Offset too_old_until_ = 0;    // Past the last record that the present ReadBackTo has passed over.
  Time from_;
  Time until_;
  Time whole_from_;
  std::optional<Time> next_at_;  // Of the first record at or after `low_`.
  std::int64_t bytes_ = 0;
};

}  // namespace lagwatch
