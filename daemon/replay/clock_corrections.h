// Puts all the segments of a recording on the wall clock that its last run ended with. Without
// that, a run with a wrong clock would be replayed at the wrong time, and the rest out of order.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "journal/packing.h"

namespace lagwatch {

class ClockCorrections {
 public:
  explicit ClockCorrections(const std::vector<std::filesystem::path>& segments);

  // `segment` is a place in that list.
  void Correct(std::size_t segment, RuleState& state) const;
  Snapshot Corrected(std::size_t segment, Snapshot snapshot) const;

  // Whether the segment starts a run, and the time since the run before is in doubt.
  bool FollowsDoubt(std::size_t segment) const { return segments_[segment].follows_doubt; }

 private:
  struct Segment {
    std::size_t first_retiming = 0;
    Duration shift{};
    bool wrong_clock = false;
    bool follows_doubt = false;
  };

  std::vector<Retiming> retimings_;  // All that the daemon made, in order.
  std::vector<Segment> segments_;
};

}  // namespace lagwatch
