// The offsets topic and the logs that a run of tailed snapshots implies, to look back at.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "collectors/look_back/source.h"
#include "model/snapshot.h"

namespace lagwatch {

class RecordedPast : public PastSource {
 public:
  // Every group is on partition 0. The records from before `ancient` are dated a week earlier, as
  // if the groups had been born long ago.
  explicit RecordedPast(std::span<const Snapshot> snapshots, Time ancient = {});

  void SetNow(Time now) { now_ = now; }
  // Leaves only the last of each commit's records, and of a classic group's, from before then.
  void CompactBefore(Time time);
  Topic OffsetsTopic() const;
  std::optional<Time> WrittenAt(const Name& topic, PartitionId partition, Offset offset) const;

  Time now() const override { return now_; }
  std::vector<std::optional<PastEnd>> EndsAt(std::span<const EndQuestion> questions) override;
  Offset Read(PartitionId partition, Offset from, std::optional<Offset> to,
              const Visitor& visitor) override;

  std::size_t record_bytes = 64;
  Duration clock_error{};  // Of the coordinator.
  bool denied = false;
  bool finds_by_time = true;  // In the offsets topic.

 private:
  struct Entry {
    Offset offset = 0;
    Time at;
    Name group;
    Name topic;  // Keeps a commit's topic alive.
    OffsetsRecord content;
  };

  void Add(const Group& group, const Group* before);
  Offset OffsetAt(Time time) const;

  Time now_;
  std::vector<Entry> entries_;
  Offset size_ = 0;
  std::map<std::pair<Name, PartitionId>, std::vector<Reading>> ends_;
};

}  // namespace lagwatch
