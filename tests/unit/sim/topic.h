// A simulated topic and its producers. It remembers when every offset was written.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/topic.h"
#include "tests/unit/sim/random.h"
#include "tests/unit/sim/schedule.h"

namespace lagwatch {

struct TopicSpec {
  int partitions = 3;
  double records_per_second = 50;  // Over all partitions.
  std::vector<double> weights;     // By partition. 1 where there is none.
  double daily_wave = 0;           // The rate swings by this share.
  std::optional<Duration> retention;
  // Each step's records are one transaction, which the next step ends with a marker.
  bool transactional = false;
  bool aborting = false;  // Its transactions end in an abort.
};

class SimPartition {
 public:
  void Append(std::int64_t records, Time now, bool in_transaction = false);
  void EndTransaction(bool abort, Time now);

  Offset end() const { return end_; }
  Offset stable() const { return held_at.value_or(open_from_.value_or(end_)); }
  // One past the last record that a read_committed consumer can be given.
  Offset readable_end() const { return std::min(readable_end_, held_at.value_or(end_)); }
  Offset ReadableEndAt(Time time) const;

  // For an offset below `end`, which may be a marker or an aborted record.
  Time WrittenAt(Offset offset) const;
  // Of the first record from an offset below `readable_end`.
  Time ReadableAt(Offset offset) const;

  Offset start = 0;
  std::optional<Offset> held_at;  // A transaction that nobody ends begins here.

 private:
  struct Write {
    Time at;
    Offset end = 0;
    Offset readable_end = 0;
  };

  Offset end_ = 0;
  Offset readable_end_ = 0;
  std::optional<Offset> open_from_;
  std::vector<Write> writes_;
};

class SimTopic {
 public:
  SimTopic(Name topic_name, TopicSpec topic_spec, Schedule& schedule);

  // Times are from the start of the simulation.
  SimTopic& RateAt(Duration time, double records_per_second);
  SimTopic& BurstAt(Duration time, std::int64_t records_each);

  void Append(PartitionId partition, std::int64_t records);
  void AddPartitions(int count);
  void Step(Duration step, Random& random);

  Name name;
  std::string id = "first";
  TopicSpec spec;
  std::vector<SimPartition> partitions;

 private:
  Schedule& schedule_;
  Time retention_check_at_;
};

}  // namespace lagwatch
