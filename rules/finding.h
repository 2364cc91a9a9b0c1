// What a detector says about one cycle. rules/alert_book.h turns findings into alerts.
#pragma once

#include <cstdint>
#include <optional>

#include "model/alert.h"
#include "model/time.h"

namespace lagwatch {

enum class Condition : std::uint8_t {
  kClear,    // Evidence of health: it drops a pending alert, and resolves a firing one.
  kUnclear,  // Facts are missing or mixed: nothing fires and nothing resolves.
  kSuspect,  // Not enough to fire. The alert is pending, and vaguer ones wait for it.
  kBad,      // It fires once this has lasted `wait`.
};

struct Finding {
  Condition condition = Condition::kClear;
  Duration wait{};                   // A detector that keeps its own clock leaves this at zero.
  std::optional<Severity> severity;  // If not the catalogue's.
  Explanation explanation;           // For kSuspect and kBad.

  static Finding Clear() { return {}; }
  static Finding Unclear() { return {.condition = Condition::kUnclear}; }
};

}  // namespace lagwatch
