// The snapshots' clock: anchored to the wall clock once, and monotonic from there.
// journal/runs.h fits what earlier runs saw before it.
#pragma once

#include <chrono>

#include "model/time.h"

namespace lagwatch {

inline Time WallNow() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

class Clock {
 public:
  Time operator()() const {
    return anchor_ + std::chrono::floor<Duration>(std::chrono::steady_clock::now() - started_);
  }

  // Add it to a time on this clock to get wall-clock time. Zero, unless that clock was stepped.
  Duration WallOffset() const {
    const Duration offset = WallNow() - (*this)();
    return abs(offset) < std::chrono::seconds(1) ? Duration{} : offset;
  }

 private:
  Time anchor_ = WallNow();
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace lagwatch
