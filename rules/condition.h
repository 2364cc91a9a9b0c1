// How far a symptom has got. Detectors say it, and rules/incidents/ acts on it.
#pragma once

#include <cstdint>

namespace lagwatch {

enum class Condition : std::uint8_t {
  kClear,      // There is no sign of it.
  kUnknown,    // Facts are missing: nothing fires, nothing resolves and the clock stands.
  kLingering,  // It does not show now, and is not over: an alert holds, and none begins.
  kSuspect,    // Not enough to fire. An alert is pending.
  kBad,        // It fires once this has lasted the symptom's `wait`.
};

}  // namespace lagwatch
