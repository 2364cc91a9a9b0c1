// Keeps the rule state's times right when a wall clock was wrong.
//
// A run is one process's life. Within it, time is monotonic and can be trusted. The time between
// two runs is only as good as their two wall clocks. So each run starts at its own wall clock's
// time, and the earlier runs are moved to fit before it: to where their own clocks put them if that
// keeps them in order, and else as near as they can be. Each remembers what its clock said, and
// goes back there once the present clock allows it.
#pragma once

#include <vector>

#include "model/rule_state.h"
#include "model/snapshot.h"

namespace lagwatch {

struct Run {
  Time id;    // What its clock said at its start.
  Time from;  // These two are on the snapshots' clock, as the rule state's times are.
  Time until;
  Duration wall_offset{};  // Add it to them to get the time that its wall clock last gave them.

  bool operator==(const Run&) const = default;
};

// Oldest first. The last is the present one.
using Runs = std::vector<Run>;

// Adds a run that starts at the wall clock's time `now`, and moves the state's times before it.
void BeginRun(Runs& runs, RuleState& state, Time now);

// Call it before each snapshot. If the wall clock was stepped, it moves the earlier runs' times to
// suit it, and returns true.
bool FollowWallClock(Runs& runs, RuleState& state, Duration wall_offset);

// Whether the time between the last two runs may be far off: their clocks disagree, or it is long.
bool BeganInDoubt(const Runs& runs);

// Whether things may be deleted for their age. A clock that is ahead would make all look too old,
// so one that is in doubt counts only once it has run for a day.
bool TrustsClock(const Runs& runs, Time now);

// Makes the time before `now` a long hole, and forgets the end offsets that would date records by
// its length. Kafka is then asked for their ages.
void ForgetAcrossHole(RuleState& state, Time now);

// How times move when their runs do.
class Retiming {
 public:
  Retiming(const Runs& before, const Runs& after);
  explicit Retiming(Duration by) : moves_{{.by = by}} {}

  Time operator()(Time time) const;
  void Apply(RuleState& state) const;
  void Apply(Snapshot& snapshot) const;

 private:
  struct Move {
    Time from;
    Duration by{};
  };

  bool IsIdentity() const;

  std::vector<Move> moves_;  // Ascending. The first is for all earlier times too.
};

}  // namespace lagwatch
