// How far a replica's clock is from this machine's, by the Date header of its replies. Alertmanager
// tells a firing alert from a resolve by its own clock. It reads no clock. Not thread-safe.
#pragma once

#include <chrono>
#include <optional>

#include "model/time.h"

namespace lagwatch::alertmanager {

class ReplicaClock {
 public:
  struct Moment {
    Time wall;
    std::chrono::steady_clock::time_point steady;
  };

  // `date` is absent if the reply had none.
  void NoteReply(std::optional<Time> date, Moment asked, Moment answered);

  // False before the first reply, and once this machine's wall clock has been stepped.
  bool IsKnown(Moment now) const;

  // Add it to this machine's time to get the replica's. Zero while they are close.
  Duration skew() const { return skew_; }

 private:
  std::optional<Moment> measured_at_;
  Duration skew_{};
};

}  // namespace lagwatch::alertmanager
