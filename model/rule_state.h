// All that the rules remember between snapshots, as one plain value that can be saved.
#pragma once

#include <cstdint>

#include "model/time.h"

namespace lagwatch {

struct RuleState {
  Duration watched_for{};

  bool operator==(const RuleState&) const = default;
};

}  // namespace lagwatch
