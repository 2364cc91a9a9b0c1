// What looking back has cost since the start.
#pragma once

#include <cstdint>

#include "model/time.h"

namespace lagwatch {

struct LookBackCounts {
  std::int64_t bytes = 0;  // Of the offsets topic's records.
  std::int64_t ends = 0;   // Past end offsets that were asked for.
  Duration took{};
};

}  // namespace lagwatch
