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
  // std::chrono::round breaks ties to even, which takes a tenth of the rules' time.
  const double ticks = seconds * Duration::period::den;
  return Duration(static_cast<Duration::rep>(ticks < 0 ? ticks - 0.5 : ticks + 0.5));
}

constexpr Duration Scaled(Duration duration, double factor) {
  return FromSeconds(Seconds(duration) * factor);
}

constexpr double UnixSeconds(Time time) { return Seconds(time.time_since_epoch()); }

}  // namespace lagwatch
