#include "collectors/tail/position.h"

#include <algorithm>

namespace lagwatch {
namespace {

// In polls, each lengthened by the time that a fetch takes.
constexpr double kLateAfter = 1.5;
constexpr double kLateToStartAfter = 4.5;
constexpr double kSkipAheadAfter = 6.5;

}  // namespace

Offset TailPosition::Start() {
  started_ = true;
  return start_;
}

Time TailPosition::TimeOf(Time stamp, Time now) {
  last_written_ = std::max(last_written_, std::clamp(stamp, now - hold_, now));
  return last_written_;
}

std::optional<Coverage> TailPosition::Check(std::optional<Reading> end, Duration hold,
                                            Duration poll_period, Time now) {
  hold_ = hold;
  for (const std::optional<Reading>& reading : {goal_, end}) {
    if (!reading) continue;
    if (next_ >= reading->offset) {
      passed_ = std::max(passed_, std::optional(reading->at));
      goal_.reset();
    } else if (!goal_) {
      goal_ = reading;
    }
  }
  if (end && passed_ && (!goal_ || now - goal_->at < hold + (poll_period / 2))) {
    behind_since_ = now;
    late_ = false;
    return Coverage{.as_of = std::clamp(now - hold, *passed_, *passed_ + (2 * poll_period)),
                    .passed = *passed_,
                    .from = start_,
                    .until = *next_};
  }
  const double polls = Seconds(now - behind_since_) / Seconds(poll_period + hold);
  late_ = late_ || polls > (next_ ? kLateAfter : kLateToStartAfter);
  // Rather than work through what polling has told already.
  if (skips_ && end && polls > kSkipAheadAfter) {
    *this = TailPosition(*end, now);
    hold_ = hold;
    late_ = true;
  }
  return std::nullopt;
}

}  // namespace lagwatch
