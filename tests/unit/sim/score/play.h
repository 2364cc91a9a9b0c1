// Plays one seed to its end, with the oracle watching.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "tests/unit/sim/score/oracle.h"
#include "tests/unit/sim/score/scenario.h"

namespace lagwatch::score {

struct Outcome {
  std::string_view name;  // Of the fault, or the kind of day.
  std::vector<Breach> breaches;
  bool alert_was_owed = false;
  bool alerted = false;
  std::optional<Duration> time_to_alert;  // In time that lagwatch could see.
  // What the alert said last while the fault lasted. Absent if a rule was off.
  std::optional<std::string> last_cause;
  bool right_cause = false;
  int tolerated = 0;  // Warnings that a healthy day may have.
};

// These write the whole story, if there is somewhere to write it.
Outcome Play(Incident& incident, std::ostream* story = nullptr);
Outcome Play(HealthyDay& day, std::ostream* story = nullptr);

}  // namespace lagwatch::score
