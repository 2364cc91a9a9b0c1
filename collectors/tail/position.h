// How far the tail has read one partition, and what that says about time. It does no I/O.
#pragma once

#include <optional>

#include "collectors/tail/trust.h"

namespace lagwatch {

class TailPosition {
 public:
  TailPosition(Reading start, Time now) : start_(start.offset), goal_(start), behind_since_(now) {}

  // One that reads the log from its start, and never skips ahead.
  explicit TailPosition(Time now) : behind_since_(now), skips_(false) {}

  std::optional<Offset> next() const { return next_; }
  bool started() const { return started_; }
  Offset Start();
  void Reach(Offset next) { next_ = next; }

  // When a record was written. The coordinator's clock may be wrong, so its `stamp` counts only
  // within the time for which a fetch can have held the record.
  Time TimeOf(Time stamp, Time now);

  // Call it in each poll. `end` is a recent end offset, and `hold` the time that a record may take
  // to arrive. Nothing, if it has not kept up. If it has not for long, it must be started again.
  std::optional<Coverage> Check(std::optional<Reading> end, Duration hold, Duration poll_period,
                                Time now);
  bool late() const { return late_; }  // It is behind, and not merely starting.

 private:
  Offset start_ = 0;
  bool started_ = false;
  std::optional<Offset> next_;   // Known once the broker has answered a fetch.
  std::optional<Reading> goal_;  // The oldest end that it has not reached.
  std::optional<Time> passed_;
  Time behind_since_;
  bool skips_ = true;
  bool late_ = false;
  Duration hold_{};
  Time last_written_;
};

}  // namespace lagwatch
