#include "daemon/log/repeat_limiter.h"

#include <utility>

namespace lagwatch {

std::optional<std::int64_t> RepeatLimiter::Admit(std::string_view kind, Clock::time_point now) {
  if (kinds_.size() >= kMostKinds && !kinds_.contains(kind)) {
    std::erase_if(kinds_, [now](const auto& entry) { return entry.second.quiet_until <= now; });
    if (kinds_.size() >= kMostKinds) kind = "";
  }
  Seen& seen = kinds_.try_emplace(std::string(kind), Seen{.quiet_until = now}).first->second;
  if (now < seen.quiet_until) {
    ++seen.left_out;
    return std::nullopt;
  }
  seen.quiet_until = now + period_;
  return std::exchange(seen.left_out, 0);
}

}  // namespace lagwatch
