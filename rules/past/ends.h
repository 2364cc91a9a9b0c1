// Estimates a partition's end offset at any time of a group's past.
//
// Kafka is asked for only a few. In between, an estimate that is too high invents a wait, so it is
// a straight line only where input was dense.
#pragma once

#include <span>
#include <vector>

#include "model/past.h"
#include "model/rule_state.h"

namespace lagwatch {

// The ends that Kafka gave for one partition. Empty if it gave none, or its producers' timestamps
// cannot be those of the writing.
std::span<const PastEnd> TrustedEndsOf(const LogPast* log, PartitionId partition,
                                       const PartitionPast* commits);

class PastEnds {
 public:
  // `seen` are lagwatch's own readings, which overrule the timestamps. There must be one.
  PastEnds(std::span<const PastEnd> asked, std::span<const Reading> seen, Duration step);

  // For a group that has kept up: the ends are its commits.
  static PastEnds Following(std::span<const Reading> commits, const Reading& seen);

  // Where input was sparse, it is an older reading.
  Reading At(Time time) const;
  // When the record at an offset was written, if the ends tell.
  std::optional<Time> WrittenAt(Offset offset) const;
  Offset last() const { return points_.back().offset; }

 private:
  struct Point {
    Time at;
    Offset offset = 0;
    Time level_until;    // No record came before then.
    bool dense = false;  // Records came all the way from there to the next point.
  };

  PastEnds() = default;

  std::vector<Point> points_;  // Times rise, and offsets do not fall.
};

// Adds the ends to a log's memory, where it has no reading of its own near them.
void RememberEnds(std::span<const PastEnd> asked, Duration step, PartitionMemory& log);

}  // namespace lagwatch
