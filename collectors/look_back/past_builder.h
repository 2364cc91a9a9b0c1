// Puts one group's past together from slices of the offsets topic, in whatever order those are
// read. It does no I/O.
#pragma once

#include <cstddef>

#include "collectors/look_back/source.h"

namespace lagwatch {

class PastBuilder {
 public:
  enum class Side : std::uint8_t { kOlder, kNewer };

  // It keeps one commit of a partition in each `step`.
  PastBuilder(const Name& group, Duration step) : step_(step), past_{.name = group} {}

  // For a group whose progress is in another log.
  void TakeProgress(std::vector<TopicPast> topics) { past_.topics = std::move(topics); }

  // The next record of the present slice.
  void Add(PastRecord& record);
  // Joins the slice to what has been read before. They must touch.
  void EndSlice(Side side);

  // Without its times, and with an offset of -1 wherever a commit was deleted.
  const GroupPast& past() const { return past_; }
  // About the memory that it takes, in commits.
  std::size_t size() const { return size_; }

  // Leaves out what came before a commit's deletion, and keeps every time at or before `until`.
  GroupPast Finish(Time until) &&;

 private:
  Duration step_;
  GroupPast past_;
  GroupPast slice_;
  std::size_t size_ = 0;
};

}  // namespace lagwatch
