// What every collector needs during a poll. The Collector owns it, and it outlives all calls.
#pragma once

#include <algorithm>

#include "collectors/options.h"
#include "collectors/problems.h"
#include "model/name.h"

namespace lagwatch {

// How many polls apart the slower facts are read.
inline constexpr int kBoundsPeriod = 6;  // Log starts and last stable offsets.
inline constexpr int kSweepPeriod = 30;  // Configs, topic ids, and what the tail stands in for.

struct Context {
  CollectorOptions options;
  Problems problems;
  NameTable names;
  Time began;              // When this poll did.
  Duration poll_period{};  // The interval, or more while polls overrun.

  Time now() const { return options.clock(); }

  // A time that the poll so many after this one is the first to be past.
  Time Due(int polls) const { return began + (polls * options.interval) - (options.interval / 2); }
};

// Spaces out the tries of a request that is refused. A broker logs each denial.
class Backoff {
 public:
  bool refused() const { return polls_ > 0; }
  bool IsDue(const Context& context) const { return due_ <= context.began; }

  // The wait starts at `first` polls, and doubles up to two sweeps.
  void Refuse(const Context& context, int first = kBoundsPeriod) {
    polls_ = std::clamp(2 * polls_, first, 2 * kSweepPeriod);
    due_ = context.Due(polls_);
  }

 private:
  int polls_ = 0;
  Time due_;
};

}  // namespace lagwatch
