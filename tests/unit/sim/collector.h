// Makes snapshots of the simulated cluster as collectors/ would of a real one: log starts and last
// stable offsets are read in every sixth cycle, and old facts are carried for three.
#pragma once

#include <deque>

#include "model/report.h"
#include "tests/unit/sim/group.h"

namespace lagwatch {

enum class KafkaState : std::uint8_t {
  kUp,
  kDown,
  kStarting,  // Brokers answer, but partitions have no leader and coordinators are loading.
};

struct PollConditions {
  Time now;
  Duration interval;
  KafkaState kafka = KafkaState::kUp;
  bool tailed = true;
  bool late_commits = false;  // The commits are those of the poll before, as if read first.
};

class SimCollector {
 public:
  // `last` is the report whose questions it answers.
  const Snapshot& Collect(const std::deque<SimTopic>& topics, std::deque<SimGroup>& groups,
                          const Report& last, const PollConditions& poll);

 private:
  void ReadTopic(const SimTopic& topic, const Wanted& wanted, Time now);
  void ReadGroup(SimGroup& group, const PollConditions& poll);
  void ReadNothing(const std::deque<SimTopic>& topics, const PollConditions& poll);

  Snapshot snapshot_;
  std::int64_t cycles_ = 0;
  std::optional<Time> read_at_;
  std::optional<Time> tail_since_;
};

}  // namespace lagwatch
