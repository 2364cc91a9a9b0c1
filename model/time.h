// Time as a plain value. Nothing in the model reads a clock: the daemon anchors to the wall clock
// at start, advances monotonically from there, and stamps each snapshot.
#pragma once

#include <chrono>

namespace lagwatch {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

constexpr double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr Duration FromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

constexpr Duration Scaled(Duration duration, double factor) {
  return FromSeconds(Seconds(duration) * factor);
}

constexpr double UnixSeconds(Time time) { return Seconds(time.time_since_epoch()); }

}  // namespace lagwatch
